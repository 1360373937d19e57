#pragma once

#include "worker/pass.h"
#include "worker/sampler.h"

namespace driftgate::worker {

/// Measures `time` and `gpu.time`, with nothing instrumented. Whatever else `request` asks of this
/// process follows after that: ranges, hardware counters, and GPU traces.
protocol::PassResult time_pass(const Subject& subject, const protocol::RunPass& request,
                               const Clock& clock);

}  // namespace driftgate::worker
