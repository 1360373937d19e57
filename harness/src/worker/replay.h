#pragma once

#include "worker/pass.h"
#include "worker/sampler.h"

namespace driftgate::worker {

/// `gpu.time`: the device time of one call, from replays of a captured graph.
protocol::Reading replay_time(const Subject& subject, const Clock& clock);

}  // namespace driftgate::worker
