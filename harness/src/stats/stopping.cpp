#include "stats/stopping.h"

#include <cmath>

#include "stats/estimators.h"

namespace driftgate::stats {
namespace {

constexpr std::size_t kStretches = 8;
constexpr double kStudent = 2.365;  // 97.5%, with 7 degrees of freedom
constexpr double kPrecision = 0.005;
constexpr double kMinNs = 60e6;
constexpr double kBudgetNs = 500e6;
constexpr std::size_t kMinSamples = 3;

}  // namespace

double relative_margin(std::span<const double> series) {
  std::vector<double> levels;
  double mean = 0;
  for (std::size_t i = 0; i < kStretches; ++i) {
    const auto at = [&](std::size_t part) {
      return series.begin() + static_cast<std::ptrdiff_t>(part * series.size() / kStretches);
    };
    mean += levels.emplace_back(trimmed({at(i), at(i + 1)}).mean) / kStretches;
  }
  double squares = 0;
  for (const double level : levels) {
    squares += (level - mean) * (level - mean);
  }
  return squares == 0 ? 0 : kStudent * std::sqrt(squares / (kStretches * (kStretches - 1))) / mean;
}

void StoppingRule::add(double sample, double spent) {
  samples_.push_back(sample);
  spent_ += spent;
  done_ = done_ || (spent_ >= kBudgetNs && size() >= kMinSamples);
  // Looks grow apart, so that neither their cost nor their chances of a fluke add up.
  if (!done_ && spent_ >= kMinNs && size() >= next_look_) {
    next_look_ = size() + (size() / 2);
    done_ = relative_margin(samples_) <= kPrecision;
  }
}

double StoppingRule::level() const { return trimmed(samples_).mean; }

}  // namespace driftgate::stats
