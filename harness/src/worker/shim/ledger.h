#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#define DRIFTGATE_SHIM_EXPORT extern "C" [[gnu::visibility("default")]]

namespace driftgate::shim {

inline constinit std::atomic<std::uint64_t> allocations{0};
inline constinit std::atomic<std::uint64_t> allocated_bytes{0};
inline constinit std::atomic<std::uint64_t> charged{0};

[[gnu::tls_model("initial-exec")]] inline constinit thread_local std::uint64_t charged_here = 0;

/// About what a vectorised routine executes: a short entry, then a load and a store for each
/// 32 bytes.
inline void charge(std::size_t bytes) {
  const std::uint64_t instructions = 8 + (bytes / 16);
  charged_here += instructions;
  charged.fetch_add(instructions, std::memory_order_relaxed);
}

}  // namespace driftgate::shim
