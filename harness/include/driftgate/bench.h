#pragma once

#include <driftgate/keep.h>

#include <concepts>
#include <cstdint>
#include <functional>
#include <string>
#include <type_traits>
#include <utility>

struct CUstream_st;

namespace driftgate {
namespace detail {

class CaseRun;

/// A body with its type erased. The loop is compiled beside the body, so the two inline.
struct Loop {
  void* body;
  void (*run)(void* body, std::uint64_t calls);

  void operator()(std::uint64_t calls) const { run(body, calls); }
};

template <class Body>
Loop loop_over(Body& body) {
  return {static_cast<void*>(&body), [](void* erased, std::uint64_t calls) {
            Body& typed = *static_cast<Body*>(erased);
            for (; calls != 0; --calls) {
              if constexpr (std::is_void_v<decltype(typed())>) {
                typed();
                asm volatile("" : : : "memory");
              } else {
                keep(typed());
              }
            }
          }};
}

}  // namespace detail

/// What a case sees as `bench`: the parameters of this test, and the way to hand over the body.
class Bench {
 public:
  explicit Bench(detail::CaseRun& run) : run_(&run) {}

  /// Measures `body`, which is called many times. A case calls this exactly once.
  template <class Body>
  void run(Body body) {
    auto nothing = [] {};
    measure(detail::loop_over(body), detail::loop_over(nothing));
  }

  /// The same for a dataset: `body` gets a sample's number. Every measurement is of whole passes
  /// over the samples, and every figure is for one sample.
  template <class Body>
  void run_each(std::size_t samples, Body body) {
    cover(samples);
    run([&body, samples, next = std::size_t{0}]() mutable -> decltype(auto) {
      return body(std::exchange(next, next + 1 == samples ? 0 : next + 1));
    });
  }

  /// Tells driftgate that a long setup has not hung.
  void alive() const;

  /// Runs `step` before every call of the body, unmeasured. Call this before `run`.
  void reset(std::function<void()> step);

  /// This test's value of an axis, as an integer, floating-point, bool or std::string type.
  template <class T = std::int64_t>
  T axis(const std::string& name) const {
    if constexpr (std::same_as<T, bool>) {
      return bool_axis(name);
    } else if constexpr (std::integral<T>) {
      return static_cast<T>(integer_axis(name));
    } else if constexpr (std::floating_point<T>) {
      return static_cast<T>(number_axis(name));
    } else {
      return text_axis(name);
    }
  }

  /// "cpu" or "cuda". It converts to `at::Device`.
  const std::string& device() const;
  int threads() const;
  int interop_threads() const;  ///< 0 unless the case sets it.

  /// The `cudaStream_t` that a CUDA case must launch on. It is libtorch's current stream already.
  CUstream_st* stream() const;

  /// The work that one call does. The output then shows the throughput.
  template <class Number>
  void bytes(Number count) {
    work("bytes", static_cast<double>(count));
  }
  template <class Number>
  void items(Number count) {
    work("items", static_cast<double>(count));
  }
  template <class Number>
  void flops(Number count) {
    work("flops", static_cast<double>(count));
  }

 private:
  void measure(detail::Loop body, detail::Loop empty);
  void cover(std::size_t samples);
  void work(const std::string& kind, double count);
  bool bool_axis(const std::string& name) const;
  std::int64_t integer_axis(const std::string& name) const;
  double number_axis(const std::string& name) const;
  std::string text_axis(const std::string& name) const;

  detail::CaseRun* run_;
};

}  // namespace driftgate
