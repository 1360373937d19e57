#include "stats/step_evidence.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "stats/suspects.h"

namespace driftgate::stats {
namespace {

constexpr double kRamp = 1.2;        ///< Deviations from the middle, beyond which all score alike.
constexpr double kPlausible = 3.0;   ///< A place is, within this log-likelihood of the best.
constexpr double kReachOfNoise = 5;  ///< Median distances between neighbours.
constexpr std::size_t kShortestSlope = 8;

/// The Kullback-Leibler divergence of a coin with the chance `p` from one with the chance `q`.
double divergence(double p, double q) {
  const auto term = [](double a, double b) { return a > 0 ? a * std::log(a / b) : 0; };
  return term(p, q) + term(1 - p, 1 - q);
}

double mean_of(std::span<const double> values) {
  return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

/// Of a value from its level.
double distance(std::span<const double> values, const Step& step, std::size_t i) {
  return std::abs(values[i] - (i < step.place ? step.before : step.after));
}

/// Scores saturate, so a few values can never say much. A gap between the levels that is far wider
/// than all the scatter says the rest.
double evidence_of_gap(std::span<const double> values, const Step& step) {
  double scatter = 0;
  const double half = std::abs(step.after - step.before) / 2;
  for (std::size_t i = 0; i < values.size() && scatter < half; ++i) {
    scatter = std::max(scatter, distance(values, step, i));
  }
  const double ratio = half / scatter;
  return ratio > 1 ? 4 * std::log(std::min(ratio, 1e3)) : 0;
}

}  // namespace

void StepTest::measure(std::span<const double> values, Step& step) {
  step.before = median_.of(values.first(step.place));
  step.after = median_.of(values.subspan(step.place));
  step.noise = kDeviationsPerMad *
               median_.of(values.size(), [&](std::size_t i) { return distance(values, step, i); });
}

/// From 0 for a value that speaks for the old level to 1 for the new. However wild an outlier is,
/// it has one vote.
void StepTest::score(std::span<const double> values, const Step& step) {
  const double change = step.after - step.before;
  const double middle = std::midpoint(step.before, step.after);
  const double slope =
      std::copysign(0.5 / std::max(kRamp * step.noise, std::abs(change) / 4), change);
  scores_.resize(values.size());
  std::ranges::transform(values, scores_.begin(), [&](double value) {
    return std::min(1.0, std::max(0.0, 0.5 + ((value - middle) * slope)));
  });
}

/// The step is where the votes for the old level, less those for the new, add up to most.
void StepTest::locate(Step& step) {
  leads_.resize(scores_.size() - kShortestLevel + 1);
  double lead = 0;
  double best = -HUGE_VAL;
  for (std::size_t place = 1; place < leads_.size(); ++place) {
    leads_[place] = lead += 0.5 - scores_[place - 1];
    best = place < kShortestLevel ? best : std::max(best, lead);
  }
  const auto first = leads_.begin() + kShortestLevel;
  step.place = static_cast<std::size_t>(std::find(first, leads_.end(), best) - leads_.begin());
  // What one whole vote is worth, as a log-likelihood.
  const double worth = std::min(2 * kRamp * std::abs(step.after - step.before) / step.noise, 8.0);
  const double plausible = best - (kPlausible / worth);
  step.earliest = kShortestLevel;
  while (step.earliest < step.place && leads_[step.earliest] <= plausible) {
    ++step.earliest;
  }
  step.latest = leads_.size() - 1;
  while (step.latest > step.place && leads_[step.latest] <= plausible) {
    --step.latest;
  }
}

/// A slope or a staircase looks like correlated noise, but takes a series much further than the
/// distance between neighbours. 1 if noise could have gone that far, and less if not.
double StepTest::share_of_noise(std::span<const double> values, const Step& step) {
  if (std::min(step.place, values.size() - step.place) < kShortestSlope) {
    return 1;
  }
  const double usual = median_.of(
      values.size() - 1, [&](std::size_t i) { return std::abs(values[i + 1] - values[i]); });
  const double reach = kReachOfNoise * usual / std::abs(step.after - step.before);
  return std::min(1.0, reach * reach);
}

/// The quasi-binomial likelihood ratio of the scores. For two clean levels it is the logarithm of
/// the number of ways to shuffle them, and for a small shift half the square of a z-score. It takes
/// its variance from the scores themselves, so frequent spikes or two modes raise the bar.
double StepTest::evidence(std::span<const double> values, const Step& step) {
  const std::size_t place = step.place;
  const std::span<const double> scores(scores_);
  const auto count = static_cast<double>(scores.size());
  const auto left = static_cast<double>(place);
  const double before = mean_of(scores.first(place));
  const double after = mean_of(scores.subspan(place));
  if (after <= before) {
    return 0;
  }
  const double mean = ((left * before) + ((count - left) * after)) / count;
  double within = 0;
  double lagged = 0;
  double last = 0;
  for (std::size_t i = 0; i < scores.size(); ++i) {
    const double residual = scores[i] - (i < place ? before : after);
    within += residual * residual;
    lagged += residual * last;
    last = residual;
  }
  const double between = left * (count - left) / count * (after - before) * (after - before);
  const double ratio =
      (left * divergence(before, mean)) + ((count - left) * divergence(after, mean));
  const double dispersion = (within + between) / count / (mean * (1 - mean));
  // Correlated values are fewer witnesses than they seem. Fitting two levels lowers the estimate
  // by about 2 / count, and scatter that is small beside the step hardly matters.
  double correlation =
      std::clamp((lagged + (2 * within / count)) / (within + (0.1 * between)), 0.0, 0.95);
  correlation *= correlation > 0.2 ? share_of_noise(values, step) : 1;
  return ratio / dispersion * (1 - correlation) / (1 + correlation);
}

Step StepTest::weigh(std::span<const double> values, std::size_t guess) {
  Step step{.place = guess, .earliest = guess, .latest = guess};
  measure(values, step);
  if (!std::isnormal(step.after - step.before)) {
    return step;
  }
  score(values, step);
  locate(step);
  step.evidence = evidence(values, step) + evidence_of_gap(values, step);
  return step;
}

}  // namespace driftgate::stats
