#pragma once

// What the shim's functions note down.

#include <atomic>
#include <cstddef>
#include <cstdint>

#define DRIFTGATE_SHIM_EXPORT extern "C" [[gnu::visibility("default")]]

namespace driftgate::shim {

struct HeapCounts {
  std::atomic<std::uint64_t> allocations;
  std::atomic<std::uint64_t> allocated_bytes;
};

inline constinit HeapCounts own_heap_counts{};
/// The engine points this at memory that child processes share.
inline constinit HeapCounts* heap_counts = &own_heap_counts;

/// The engine reads and clears this round each call into the shim.
[[gnu::tls_model("initial-exec")]] inline constinit thread_local std::uint64_t charged_here = 0;
/// The sum over all threads, kept only without the engine: under Callgrind, one runs at a time.
inline constinit std::uint64_t charged = 0;

/// About what a vectorised routine executes: a short entry, then a load and a store for each
/// 32 bytes.
inline void charge(std::size_t bytes) {
  const std::uint64_t instructions = 8 + (bytes / 16);
  (heap_counts == &own_heap_counts ? charged : charged_here) += instructions;
}

}  // namespace driftgate::shim
