#pragma once

// The shim's way to the kernel. The engine runs between any two instructions of the program, so it
// must not call the C library, which would change errno and the vector registers. Nor may the
// allocator: the engine tells by a thread's address whether it is inside the shim.

#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdint>
#include <type_traits>

namespace driftgate::shim {

inline constexpr std::uintptr_t kPage = 4096;

template <class T>
T* pointer_to(std::uintptr_t address) {
  return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr)
}

template <class T>
std::uintptr_t address_of(T value) {
  if constexpr (std::is_pointer_v<T> || std::is_null_pointer_v<T>) {
    return reinterpret_cast<std::uintptr_t>(value);
  } else {
    return static_cast<std::uintptr_t>(value);
  }
}

/// Returns the result, or minus the error number.
template <class... Arguments>
long system_call(long number, Arguments... arguments) {
  const std::array<std::uintptr_t, 6> word{address_of(arguments)...};
#ifdef __x86_64__
  register std::uintptr_t fourth asm("r10") = word[3];
  register std::uintptr_t fifth asm("r8") = word[4];
  register std::uintptr_t sixth asm("r9") = word[5];
  asm volatile("syscall"
               : "+a"(number)
               : "D"(word[0]), "S"(word[1]), "d"(word[2]), "r"(fourth), "r"(fifth), "r"(sixth)
               : "rcx", "r11", "memory");
  return number;
#else
  const long result = ::syscall(number, word[0], word[1], word[2], word[3], word[4], word[5]);
  return result == -1 ? -errno : result;
#endif
}

}  // namespace driftgate::shim
