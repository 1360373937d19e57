#include "stats/suspects.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

namespace driftgate::stats {
namespace {

constexpr std::size_t kBlock = 32;  ///< The noise is estimated anew for this many values.
constexpr double kClip = 1.5;       ///< Standard deviations.
constexpr double kLeastScore = 12;  ///< The square of a z-score.

double median_of_three(double a, double b, double c) {
  return std::max(std::min(a, b), std::min(std::max(a, b), c));
}

/// The median of the five values round `i`. It keeps a step sharp, and ignores two spikes.
double running_median(std::span<const double> values, std::size_t i) {
  const auto five = values.subspan(std::clamp<std::size_t>(i, 2, values.size() - 3) - 2, 5);
  return median_of_three(five[4], std::max(std::min(five[0], five[1]), std::min(five[2], five[3])),
                         std::min(std::max(five[0], five[1]), std::max(five[2], five[3])));
}

/// Near `begin`: the mean distance between neighbours, less its tail, which is 0.75 deviations.
double local_noise(std::span<const double> values, std::size_t begin) {
  std::array<double, kBlock> gaps{};
  const std::size_t count = std::min(kBlock, values.size() - 1);
  begin = std::min(begin, values.size() - 1 - count);
  double mean = 0;
  for (std::size_t i = 0; i < count; ++i) {
    gaps[i] = std::abs(values[begin + i + 1] - values[begin + i]);
    mean += gaps[i] / static_cast<double>(count);
  }
  for (int round = 0; round < 3; ++round) {
    double sum = 0;
    for (std::size_t i = 0; i < count; ++i) {
      sum += std::min(gaps[i], 2 * mean);
    }
    mean = sum / static_cast<double>(count);
  }
  return mean / 1.07;
}

/// Running sums of the clipped values, and of the variance of their noise.
struct Sums {
  std::vector<double> values{0.0};
  std::vector<double> variances{0.0};

  explicit Sums(std::span<const double> series) {
    values.reserve(series.size() + 1);
    variances.reserve(series.size() + 1);
    const double origin = running_median(series, 0);
    double noise = 0;
    for (std::size_t i = 0; i < series.size(); ++i) {
      const double centre = running_median(series, i);
      if (i % kBlock == 0) {
        // Never zero, so that rounding in the sums is not taken for a step.
        noise = std::max(local_noise(series, i), 1e-7 * std::abs(centre));
      }
      values.push_back(values.back() + (centre - origin) +
                       std::clamp(series[i] - centre, -kClip * noise, kClip * noise));
      variances.push_back(variances.back() + (noise * noise));
    }
  }
};

struct Split {
  double score = 0;
  std::size_t place = 0;
  std::size_t begin = 0;
  std::size_t end = 0;
};

/// `weights` has 1 / (left * right) for each place in an interval of this length.
Split best_split(const Sums& sums, std::size_t begin, std::span<const double> weights) {
  const std::size_t length = weights.size();
  const std::size_t end = begin + length;
  const double mean = (sums.values[end] - sums.values[begin]) / static_cast<double>(length);
  Split best{0, 0, begin, end};
  // A step near an end of a long interval is found in a shorter one.
  const std::size_t margin = std::max(kShortestLevel, length / 8);
  double expected = sums.values[begin] + (mean * static_cast<double>(margin));
  for (std::size_t left = margin; left + margin <= length; ++left, expected += mean) {
    const double excess = sums.values[begin + left] - expected;
    if (const double score = excess * excess * weights[left]; score > best.score) {
      best.score = score;
      best.place = begin + left;
    }
  }
  const double variance = std::max(sums.variances[end] - sums.variances[begin], 1e-300);
  best.score *= static_cast<double>(length * length) / variance;
  return best;
}

std::vector<Split> promising_splits(std::span<const double> values) {
  const Sums sums(values);
  std::vector<Split> splits;
  std::vector<double> weights;
  for (std::size_t length = values.size(); length >= 2 * kShortestLevel;
       length = (length + 1) / 2) {
    weights.resize(length);
    for (std::size_t left = 1; left < length; ++left) {
      weights[left] = 1 / static_cast<double>(left * (length - left));
    }
    for (std::size_t begin = 0; begin + (length / 2) < values.size(); begin += length / 2) {
      const Split split = best_split(sums, std::min(begin, values.size() - length), weights);
      if (split.score > kLeastScore) {
        splits.push_back(split);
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
