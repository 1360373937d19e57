#include "stats/median_finder.h"

#include <numeric>

namespace driftgate::stats {

double MedianFinder::of(std::span<const double> values) {
  return of(values.size(), [&](std::size_t i) { return values[i]; });
}

/// Quickselect for the upper middle value, which keeps track of the one below it.
double MedianFinder::select(std::size_t count) {
  constexpr int kMostRounds = 40;  // Then the pivots are so unlucky that sorting is quicker.
  const bool odd = count % 2 == 1;
  double* values = buffer_.data();
  double* spare = values + count;
  std::size_t rank = count / 2;
  double below = 0;  // The largest of those that were set aside as too small.
  for (int round = 0;; ++round) {
    if (round == kMostRounds) {
      std::sort(values, values + count);
    }
    const auto [low, high] = std::minmax({values[count / 4], values[count * 3 / 4]});
    const double pivot = std::max(low, std::min(high, values[count / 2]));
    std::size_t smaller = 0;
    std::size_t larger = 0;
    for (std::size_t i = 0; i < count; ++i) {
      const double value = values[i];
      values[smaller] = value;
      spare[larger] = value;
      smaller += static_cast<std::size_t>(value < pivot);
      larger += static_cast<std::size_t>(value > pivot);
    }
    if (rank < smaller) {
      count = smaller;
    } else if (rank >= count - larger) {
      rank -= count - larger;
      count = larger;
      below = pivot;
      std::swap(values, spare);
    } else if (odd || rank > smaller) {
      return pivot;
    } else {
      return std::midpoint(smaller > 0 ? *std::max_element(values, values + smaller) : below,
                           pivot);
    }
  }
}

}  // namespace driftgate::stats
