#pragma once

// The ways into the C library that preloading does not close.

#include <span>

#include "worker/engine/cache.h"

namespace driftgate::engine {

/// Makes the C library's own allocator functions jump to the shim's. A library that is opened with
/// RTLD_DEEPBIND binds to them, and would have a second heap, with allocations that nobody counts.
void divert_allocator();

/// The routines that the library calls for itself, each to be replaced by the shim's. Also the
/// loader's look-up of a symbol at its first use, whose cost depends on every library in the
/// process.
std::span<const Substitute> library_substitutes();

}  // namespace driftgate::engine
