#pragma once

#include "worker/pass.h"
#include "worker/sampler.h"

namespace driftgate::worker {

/// `gpu.time`: the device time of one call, from replays of a captured graph. A body that cannot be
/// captured abandons the process.
protocol::Reading replay_time(const Subject& subject, const Clock& clock);

/// The same from plain calls, launch gaps and all, for such a body.
protocol::Reading eager_time(const Subject& subject, const Clock& clock);

/// Captures the body once more while the device is traced. Whatever runs then has escaped the
/// graph, which makes replays look faster than the body is. Throws for an escaped kernel, and
/// abandons the process for an escaped copy or wait.
void check_capture_is_whole(const Subject& subject);

}  // namespace driftgate::worker
