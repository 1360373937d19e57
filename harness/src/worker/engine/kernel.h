#pragma once

// The engine's way to the kernel. The engine runs between any two instructions of the program, so
// it must not call the C library, which would change errno and the vector registers.

#include <sys/mman.h>
#include <sys/syscall.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "worker/engine/engine.h"

namespace driftgate::engine {

inline constexpr Address kPage = 4096;

// Newer than the oldest kernel headers that driftgate builds with.
inline constexpr long kClone3 = 435;
inline constexpr long kEpollPwait2 = 441;
inline constexpr long kFutexWaitv = 449;

template <class T>
T* pointer_to(Address address) {
  return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr)
}

template <class T>
Address address_of(T value) {
  if constexpr (std::is_pointer_v<T> || std::is_null_pointer_v<T>) {
    return reinterpret_cast<Address>(value);
  } else {
    return static_cast<Address>(value);
  }
}

/// Returns the result, or minus the error number.
template <class... Arguments>
long system_call(long number, Arguments... arguments) {
  const std::array<Address, 6> word{address_of(arguments)...};
  register Address fourth asm("r10") = word[3];
  register Address fifth asm("r8") = word[4];
  register Address sixth asm("r9") = word[5];
  asm volatile("syscall"
               : "+a"(number)
               : "D"(word[0]), "S"(word[1]), "d"(word[2]), "r"(fourth), "r"(fifth), "r"(sixth)
               : "rcx", "r11", "memory");
  return number;
}

inline int own_process_id() { return static_cast<int>(system_call(SYS_getpid)); }
inline int own_thread_id() { return static_cast<int>(system_call(SYS_gettid)); }

/// Zeroed memory that takes up room only once it is touched. Null if there is none.
template <class T>
T* reserve(std::size_t count = 1, int protection = 0, int flags = 0) {
  const long result =
      system_call(SYS_mmap, 0, count * sizeof(T), PROT_READ | PROT_WRITE | protection,
                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | flags, -1, 0);
  return result < 0 ? nullptr : pointer_to<T>(address_of(result));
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
