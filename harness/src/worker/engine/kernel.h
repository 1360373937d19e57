#pragma once

// Memory and a lock, made from system calls alone.

#include <sys/mman.h>

#include <atomic>
#include <csignal>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "worker/engine/engine.h"
#include "worker/shim/system_call.h"

namespace driftgate::engine {

using shim::address_of;
using shim::kPage;
using shim::pointer_to;
using shim::system_call;

// Newer than the oldest kernel headers that driftgate builds with.
inline constexpr long kClone3 = 435;
inline constexpr long kEpollPwait2 = 441;
inline constexpr long kFutexWaitv = 449;

inline int own_process_id() { return static_cast<int>(system_call(SYS_getpid)); }
inline int own_thread_id() { return static_cast<int>(system_call(SYS_gettid)); }

/// Zeroed memory that takes up room only once it is touched. Null if there is none.
template <class T>
T* reserve(std::size_t count = 1, int protection = 0, int flags = 0) {
  const long result =
      system_call(SYS_mmap, 0, count * sizeof(T), PROT_READ | PROT_WRITE | protection,
                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | flags, -1, 0);
  if (result < 0) {
    return nullptr;
  }
  system_call(SYS_madvise, result, count * sizeof(T), MADV_NOHUGEPAGE);  // Most of it stays unused.
  return pointer_to<T>(address_of(result));
}

/// Its holder has all signals blocked, so that no handler can run into it on the same thread.
class Mutex {
 public:
  void lock() {
    const std::uint64_t all = UINT64_MAX;
    std::uint64_t before = 0;
    system_call(SYS_rt_sigprocmask, SIG_SETMASK, &all, &before, sizeof all);
    while (held_.test_and_set(std::memory_order_acquire)) {
      system_call(SYS_sched_yield);
    }
    holders_mask_ = before;
  }

  void unlock() {
    const std::uint64_t mask = holders_mask_;
    held_.clear(std::memory_order_release);
    system_call(SYS_rt_sigprocmask, SIG_SETMASK, &mask, 0, sizeof mask);
  }

 private:
  std::atomic_flag held_;
  std::uint64_t holders_mask_ = 0;
};

/// Guards every change to the engine's tables.
inline constinit Mutex engine_mutex;

}  // namespace driftgate::engine
