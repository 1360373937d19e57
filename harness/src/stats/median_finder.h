#pragma once

#include <algorithm>
#include <span>
#include <vector>

namespace driftgate::stats {

/// Finds many medians in the same memory. On noise it is several times as fast as `nth_element`,
/// whose branches cannot be predicted, and finding change points is mostly finding medians.
class MedianFinder {
 public:
  /// `values` must not be empty.
  double of(std::span<const double> values);

  /// The median of `value(0)` to `value(count - 1)`.
  template <class Value>
  double of(std::size_t count, const Value& value) {
    buffer_.resize(std::max(buffer_.size(), 2 * count));
    for (std::size_t i = 0; i < count; ++i) {
      buffer_[i] = value(i);
    }
    return select(count);
  }

 private:
  double select(std::size_t count);

  std::vector<double> buffer_;  ///< The values, and as much room again.
};

}  // namespace driftgate::stats
