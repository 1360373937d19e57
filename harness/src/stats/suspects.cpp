#include "stats/suspects.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numeric>
#include <optional>
#include <set>

namespace driftgate::stats {
namespace {

constexpr std::size_t kBlock = 32;       ///< The noise is estimated anew for this many values.
constexpr std::size_t kMostPlaces = 40;  ///< That are tried in one interval.
constexpr double kClip = 1.5;            ///< Standard deviations.
constexpr double kLeastScore = 12;       ///< The square of a z-score.

double median_of_three(double a, double b, double c) {
  return std::max(std::min(a, b), std::min(std::max(a, b), c));
}

/// As a running median it keeps a step sharp, and ignores two spikes.
double median_of_five(const double* five) {
  return median_of_three(five[4], std::max(std::min(five[0], five[1]), std::min(five[2], five[3])),
                         std::min(std::max(five[0], five[1]), std::max(five[2], five[3])));
}

/// Near `begin`: the mean distance between neighbours, once the longest have been cut down.
double local_noise(std::span<const double> values, std::size_t begin) {
  constexpr double kMeanPerDeviation = 1.07;  // For normal noise.
  std::array<double, kBlock> gaps{};
  const std::size_t count = std::min(kBlock, values.size() - 1);
  begin = std::min(begin, values.size() - 1 - count);
  for (std::size_t i = 0; i < count; ++i) {
    gaps[i] = std::abs(values[begin + i + 1] - values[begin + i]);
  }
  double mean = HUGE_VAL;
  for (int round = 0; round < 4; ++round) {
    mean = std::transform_reduce(gaps.begin(), gaps.end(), 0.0, std::plus{},
                                 [&](double gap) { return std::min(gap, 2 * mean); }) /
           static_cast<double>(count);
  }
  return mean / kMeanPerDeviation;
}

/// Running sums of the clipped values, and of the variance of their noise.
struct Sums {
  std::vector<double> values;
  std::vector<double> variances;

  explicit Sums(std::span<const double> series)
      : values(series.size() + 1), variances(series.size() + 1) {
    const std::size_t count = series.size();
    // For now `values` holds the running median, in a loop that the compiler can vectorise.
    double* centres = values.data() + 1;
    for (std::size_t i = 2; i + 2 < count; ++i) {
      centres[i] = median_of_five(&series[i - 2]);
    }
    centres[0] = centres[1] = centres[2];
    centres[count - 1] = centres[count - 2] = centres[count - 3];
    const double origin = centres[0];
    double sum = 0;
    double variance = 0;
    for (std::size_t block = 0; block < count; block += kBlock) {
      // Never zero, so that rounding in the sums is not taken for a step.
      const double noise = std::max(local_noise(series, block), 1e-7 * std::abs(centres[block]));
      for (std::size_t i = block; i < std::min(block + kBlock, count); ++i) {
        const double off =
            std::min(kClip * noise, std::max(-kClip * noise, series[i] - centres[i]));
        values[i + 1] = sum += centres[i] - origin + off;
        variances[i + 1] = variance += noise * noise;
      }
    }
  }
};

struct Split {
  double score = 0;
  std::size_t place = 0;
  std::size_t begin = 0;
  std::size_t end = 0;
};

/// The places that are tried in every interval of one length. A step near an end of a long interval
/// is found in a shorter one, and one between two places is located when it is weighed.
class Grid {
 public:
  explicit Grid(std::size_t length) : length_(length) {
    const std::size_t margin = std::max(kShortestLevel, length / 8);
    const auto whole = static_cast<double>(length);
    for (std::size_t left = margin; left + margin <= length; left += 1 + (length / kMostPlaces)) {
      const double share = static_cast<double>(left) / whole;
      places_.push_back({left, share, 1 / (share * (1 - share))});
    }
  }

  /// Nothing unless it is promising.
  std::optional<Split> best_split(const Sums& sums, std::size_t begin) const {
    const std::size_t end = begin + length_;
    const double start = sums.values[begin];
    const double total = sums.values[end] - start;
    const auto score = [&](const Place& place) {
      const double excess = sums.values[begin + place.left] - start - (total * place.share);
      return excess * excess * place.weight;
    };
    double best = 0;
    for (const Place& place : places_) {
      best = std::max(best, score(place));
    }
    const double variance = std::max(sums.variances[end] - sums.variances[begin], 1e-300);
    if (best <= kLeastScore * variance) {
      return std::nullopt;
    }
    return Split{best / variance, begin + std::ranges::max(places_, {}, score).left, begin, end};
  }

 private:
  struct Place {
    std::size_t left;
    double share;
    double weight;
  };

  std::size_t length_;
  std::vector<Place> places_;
};

std::vector<Split> promising_splits(std::span<const double> values) {
  const Sums sums(values);
  std::vector<Split> splits;
  for (std::size_t length = values.size(); length >= 2 * kShortestLevel;
       length = (length + 1) / 2) {
    const Grid grid(length);
    for (std::size_t begin = 0; begin + (length / 2) < values.size(); begin += length / 2) {
      if (const auto split = grid.best_split(sums, std::min(begin, values.size() - length))) {
        splits.push_back(*split);
      }
    }
  }
  return splits;
}

}  // namespace

std::vector<std::size_t> suspect_places(std::span<const double> values) {
  if (values.size() < 2 * kShortestLevel) {
    return {};
  }
  std::vector<Split> splits = promising_splits(values);
  // The shortest intervals first: a long one may hold several steps, and point between them.
  std::ranges::stable_sort(splits, {}, [](const Split& split) {
    return std::pair(split.end - split.begin, -split.score);
  });
  std::set<std::size_t> places;
  for (const Split& split : splits) {
    if (const auto next = places.upper_bound(split.begin);
        next == places.end() || *next >= split.end) {
      places.insert(split.place);
    }
  }
  return {places.begin(), places.end()};
}

}  // namespace driftgate::stats
