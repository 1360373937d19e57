#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace driftgate::stats {

/// Half the width of the 95% interval of a series' level, as a fraction of that level. Successive
/// GPU samples resemble each other, so their scatter would promise too much. This takes the scatter
/// between eight consecutive stretches of the series instead. Needs eight samples.
double relative_margin(std::span<const double> series);

/// Decides when one process has sampled a GPU time for long enough.
class StoppingRule {
 public:
  /// `spent` is the nanoseconds that taking the sample cost.
  void add(double sample, double spent);

  /// The level is known to 0.5%, or the budget is spent.
  bool done() const { return done_; }

  /// The trimmed mean, which unlike a median resolves less than the timer does. Needs a sample.
  double level() const;

  std::size_t size() const { return samples_.size(); }

 private:
  std::vector<double> samples_;
  double spent_ = 0;
  std::size_t next_look_ = 16;
  bool done_ = false;
};

}  // namespace driftgate::stats
