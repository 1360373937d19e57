#pragma once

#include <cstdint>
#include <span>

#include "worker/pass.h"

namespace driftgate::worker {

/// An event of perf_event_open, and the metric that it is recorded as.
struct PerfEvent {
  const char* metric;
  std::uint32_t type;
  std::uint64_t config;
};

/// Cycles, instructions, cache misses and branch misses.
std::span<const PerfEvent> hardware_events();

/// Those of `events` that `request` asks for, over `calls` calls, in user space and on the calling
/// thread. One that the kernel does not offer is Unavailable.
Readings read_perf_events(const Subject& subject, const protocol::RunPass& request,
                          std::span<const PerfEvent> events, std::uint64_t calls);

}  // namespace driftgate::worker
