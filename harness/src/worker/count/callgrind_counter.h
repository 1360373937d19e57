#pragma once

#include "worker/pass.h"

namespace driftgate::worker {

/// Leaves the counts of `calls` calls in Callgrind's dumps, for the judge to read. The first dump
/// is of the empty loop, whose cost is in each of the others too. The reading holds only what the
/// shim charged.
protocol::Reading count_with_callgrind(const Subject& subject, int calls);

}  // namespace driftgate::worker
