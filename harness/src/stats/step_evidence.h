#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "stats/median_finder.h"

namespace driftgate::stats {

/// The standard deviation of normal noise, over its median distance from its median.
inline constexpr double kDeviationsPerMad = 1.4826;

/// The likeliest step in a stretch of a series, and how much speaks for it.
struct Step {
  std::size_t place = 0;  ///< Of the first value at the new level.
  std::size_t earliest = 0;
  std::size_t latest = 0;
  double before = 0;
  double after = 0;
  double noise = 0;
  double evidence = 0;  ///< About minus the logarithm of the chance that noise alone did it.
};

/// Weighs one step after another, in the same memory.
class StepTest {
 public:
  /// Starts from the levels on each side of `guess`, which leaves `kShortestLevel` values or more
  /// on each.
  Step weigh(std::span<const double> values, std::size_t guess);

 private:
  void measure(std::span<const double> values, Step& step);
  void score(std::span<const double> values, const Step& step);
  void locate(Step& step);
  double evidence(std::span<const double> values, const Step& step);
  double share_of_noise(std::span<const double> values, const Step& step);

  MedianFinder median_;
  std::vector<double> scores_;
  std::vector<double> leads_;
};

}  // namespace driftgate::stats
