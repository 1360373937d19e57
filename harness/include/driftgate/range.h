#pragma once

// Named ranges. This header needs C++17 and nothing else from driftgate, so product code can use
// it. Define DRIFTGATE_DISABLE to compile the ranges out.

#include <atomic>
#include <cstddef>

namespace driftgate {
namespace detail {

struct RangeHooks {
  std::size_t (*enter)(const char* name);
  void (*leave)(std::size_t entry);
};

extern "C" {
/// Set only while a worker is looking at ranges.
[[gnu::visibility("default")]] inline std::atomic<const RangeHooks*> driftgate_range_hooks{nullptr};
}

}  // namespace detail

/// Names the time from its construction to its destruction. Ranges may nest, on any thread. While a
/// body is timed or counted, one costs a load and two branches.
class Range {
 public:
  explicit Range(const char* name)
      : hooks_(detail::driftgate_range_hooks.load(std::memory_order_acquire)),
        entry_(hooks_ == nullptr ? 0 : hooks_->enter(name)) {}
  Range(const Range&) = delete;
  Range& operator=(const Range&) = delete;
  ~Range() {
    if (hooks_ != nullptr) {
      hooks_->leave(entry_);
    }
  }

 private:
  const detail::RangeHooks* hooks_;
  std::size_t entry_;
};

}  // namespace driftgate

#define DRIFTGATE_DETAIL_RANGE(id, name) const ::driftgate::Range driftgate_range_##id(name)
#define DRIFTGATE_DETAIL_RANGE_AT(id, name) DRIFTGATE_DETAIL_RANGE(id, name)

/// A Range for the rest of the enclosing block.
#ifdef DRIFTGATE_DISABLE
#define DRIFTGATE_RANGE(name) static_cast<void>(0)
#else
#define DRIFTGATE_RANGE(name) DRIFTGATE_DETAIL_RANGE_AT(__COUNTER__, name)
#endif
