#pragma once

#include "worker/pass.h"

namespace driftgate::worker {

/// Makes the heap's addresses independent of all that ran before, and has child processes followed.
/// Call it ahead of the setup.
void prepare_for_counting(const protocol::RunPass& request);

/// Counts instructions, system calls, allocations, triggers and the GPU's hardware events, as far
/// as `request` asks for them. The process must have the shim preloaded.
Readings count_pass(const Subject& subject, const protocol::RunPass& request);

}  // namespace driftgate::worker
