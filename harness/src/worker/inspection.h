#pragma once

#include <map>
#include <string>
#include <vector>

#include "worker/pass.h"

// What a body is made of. Each of these disturbs it, so each has a process of its own.

namespace driftgate::worker {

/// Averaged over the schedule's iterations, or without one, over a tenth of a second.
std::vector<OperatorUse> time_operators(const Subject& subject, const protocol::Schedule& schedule);

/// As `Details::memory`.
std::map<std::string, double> tensor_memory(const Subject& subject);

/// How many threads do a real share of the body's work.
int threads_used(const Subject& subject);

}  // namespace driftgate::worker
