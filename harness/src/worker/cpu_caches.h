#pragma once

#include "worker/backends.h"

namespace driftgate::worker {

/// Work that evicts the calling core's data caches, by writing a buffer twice the size of the
/// largest. It owns that buffer.
Work cpu_cache_flush();

}  // namespace driftgate::worker
