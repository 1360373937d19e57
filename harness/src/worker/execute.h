#pragma once

#include "core/channel.h"
#include "core/protocol.h"
#include "worker/backends.h"
#include "worker/registry.h"

namespace driftgate::worker {

/// Sets `test` up and runs one pass over it, with signs of life on `channel`. Whatever the case
/// throws becomes a Failure.
protocol::Reply execute(const Case& test, const protocol::RunPass& request, const Build& build,
                        Channel& channel);

}  // namespace driftgate::worker
