#pragma once

#include "worker/pass.h"

namespace driftgate::worker {

/// Valgrind reads a library's symbols when it first needs them, which takes a second for
/// libtorch's. After this, no fork has to.
void load_symbols_into_valgrind();

/// Leaves the counts of `calls` calls in Callgrind's dumps, for the judge to read. The first dump
/// is of the empty loop, whose cost is in each of the others too. The reading holds only what the
/// shim charged.
protocol::Reading count_with_callgrind(const Subject& subject, int calls);

}  // namespace driftgate::worker
