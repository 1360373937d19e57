#pragma once

// Which of a process's threads have run, and for how long.

#include <sys/types.h>

#include <cstdint>
#include <ctime>
#include <string_view>

namespace driftgate::worker {

/// The kernel's number for a thread's CPU clock. pthread_getcpuclockid makes the same, but needs a
/// handle that only the thread's owner has.
inline clockid_t cpu_clock_of(pid_t thread) {
  return static_cast<clockid_t>((~static_cast<unsigned>(thread) << 3U) | 6U);
}

/// Zero for the clock of a thread that has ended.
inline std::int64_t nanoseconds_on(clockid_t clock) {
  timespec time{};
  ::clock_gettime(clock, &time);
  return (time.tv_sec * 1'000'000'000) + time.tv_nsec;
}

/// The CUDA driver's threads are named like "cuda-EvtHandlr" and "cuda00001400006".
inline bool is_driver_thread(std::string_view name) {
  return name.starts_with("cuda-EvtHandlr") || name.starts_with("cuda0");
}

}  // namespace driftgate::worker
