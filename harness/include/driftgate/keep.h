#pragma once

namespace driftgate {

/// Makes the compiler assume that `value` is read here and that all memory may have changed.
/// `Bench::run` does this for a body's result; call it for intermediate results.
template <class T>
inline void keep(const T& value) {
  asm volatile("" : : "m"(value) : "memory");
}

}  // namespace driftgate
