#include "stats/exact_steps.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>

namespace driftgate::stats {
namespace {

/// The next value undoes at least nine tenths of the move.
bool is_spike(double before, double value, double after) {
  return std::abs(after - before) <= 0.1 * std::abs(value - before);
}

}  // namespace

std::vector<Segment> exact_segments(std::span<const double> values) {
  std::vector<Segment> segments;
  std::size_t last_kept = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (i == 0) {
      segments.push_back({0, values[0]});
    } else if (const double level = segments.back().level; values[i] != level) {
      if (i + 1 < values.size() && is_spike(level, values[i], values[i + 1])) {
        continue;
      }
      segments.push_back({i, values[i], 0, last_kept + 1, i});
    }
    last_kept = i;
  }
  return segments;
}

bool looks_exact(std::span<const double> values) {
  constexpr std::size_t kMostReturns = 2;
  std::set<double> held;
  std::size_t moves = 0;
  std::size_t returns = 0;
  for (std::size_t i = 1; i < values.size(); ++i) {
    if (values[i] != values[i - 1]) {
      held.insert(values[i - 1]);
      returns += held.count(values[i]);
      if (2 * ++moves >= values.size() || returns > kMostReturns) {
        return false;
      }
    }
  }
  return true;
}

bool is_monotonic(std::span<const double> values) {
  constexpr std::size_t kShortest = 7;  // Noise does it once in 2,520 times.
  return values.size() >= kShortest &&
         (std::ranges::adjacent_find(values, std::greater_equal{}) == values.end() ||
          std::ranges::adjacent_find(values, std::less_equal{}) == values.end());
}

}  // namespace driftgate::stats
