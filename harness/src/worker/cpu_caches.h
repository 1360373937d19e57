#pragma once

#include "worker/backends.h"

namespace driftgate::worker {

std::size_t largest_cache_bytes();

/// The process's resident memory that belongs to no file.
std::size_t private_bytes();

/// Work that evicts the calling core's data caches, by writing a buffer twice the size of the
/// largest. It owns that buffer.
Work cpu_cache_flush();

}  // namespace driftgate::worker
