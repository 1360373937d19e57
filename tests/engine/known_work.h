#pragma once

#include <cstddef>
#include <stdexcept>

namespace driftgate::test {

/// Exactly 2 instructions a turn, and 1 to return.
[[gnu::noinline]] inline void spin(std::size_t turns) {
  asm volatile("1: dec %0; jnz 1b" : "+r"(turns) : : "cc");
}

inline void expect(bool condition, const char* what) {
  if (!condition) {
    throw std::logic_error(what);
  }
}

}  // namespace driftgate::test
