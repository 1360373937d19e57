#include "gate/times.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "stats/estimators.h"
#include "stats/interval.h"

namespace driftgate::gate {
namespace {

/// The chance that noise carries a change of just the threshold past it, over all looks together.
constexpr double kErrorRate = 0.01;
constexpr double kTail = kErrorRate / kLooks.size();
/// A pass between the looks must clear the threshold by this many standard errors.
constexpr double kEarlyPassErrors = 1.28;
/// Code can feel a disturbance more than the probes do, so their change counts this many times.
constexpr double kProbeWeight = 2;
/// A comparison that could miss a slowdown of this size is too noisy to be called a pass.
constexpr double kBlindest = 0.5;
/// One pair shows no spread. Until there are more, this fraction is assumed.
constexpr double kPairDeviation = 0.015;

/// What the processes so far say about the change of a time. All is in nanoseconds.
struct Estimate {
  std::size_t processes;
  double level;  ///< What it is a change from.
  double change;
  double deviation;  ///< Of one process.
  double margin;  ///< Of the interval at this look, or before the first, as foreseen for that one.
  /// How much of a rise, or of a fall, may be the machine's own.
  double slower = 0;
  double faster = 0;

  double fraction(double amount) const { return amount / std::max(level, kResolutionNs); }
  double threshold(const Limits& limits) const {
    return std::max(limits.threshold.around(level), kResolutionNs);
  }
};

Comparison decide(const Estimate& estimate, const Limits& limits) {
  const auto& [processes, level, change, deviation, margin, slower, faster] = estimate;
  const double threshold = estimate.threshold(limits);
  Comparison out{.visible = estimate.fraction(threshold + margin + slower)};
  const bool is_look = std::ranges::count(kLooks, processes) != 0;
  const bool is_last = processes >= kLooks.back();
  const auto beyond = beyond_limits(change - margin - slower, change + margin + faster, threshold,
                                    limits.stale.around(level));
  const double error = deviation / std::sqrt(static_cast<double>(processes));
  const bool clear = change + (kEarlyPassErrors * error) <= threshold;

  if (is_look && beyond) {
    out.verdict = *beyond;
  } else if (is_look ? clear || (is_last && change <= threshold &&
                                 estimate.fraction(margin) <= kBlindest)
                     : clear && change >= -threshold - faster) {
    out.verdict = Verdict::Pass;
  } else {
    out.settled = is_last;
    out.note =
        slower > margin
            ? fmt::format("the machine itself is {:.0f}% slower than it was for the baseline",
                          100 * estimate.fraction(slower) / kProbeWeight)
            : fmt::format("too noisy to tell: {:+.1f}% give or take {:.1f}%, after {} processes",
                          100 * estimate.fraction(change), 100 * estimate.fraction(margin),
                          processes);
  }
  return out;
}

Estimate against_baseline(const Measurement& baseline, const Measurement& now) {
  const stats::Trimmed then = stats::trimmed(baseline.samples);
  const stats::Trimmed current = stats::trimmed(now.samples);
  const bool complete = is_complete(now);
  Estimate out{
      .processes = now.samples.size(),
      .level = then.mean,
      .change = (complete ? current.mean : stats::median(now.samples)) - then.mean,
      .deviation = complete ? std::hypot(then.deviation, current.deviation) : then.deviation,
      .margin = stats::margin_of_difference(then, complete ? current : then, kTail)};
  for (const auto& [name, samples] : now.probes) {
    if (const auto stored = baseline.probes.find(name); stored != baseline.probes.end()) {
      const double drift = (stats::trimmed(samples).mean / stats::trimmed(stored->second).mean) - 1;
      out.slower = std::max(out.slower, kProbeWeight * drift * then.mean);
      out.faster = std::max(out.faster, -kProbeWeight * drift * then.mean);
    }
  }
  return out;
}

}  // namespace

Comparison compare_stored(const Measurement& baseline, const Measurement& now,
                          const Limits& limits) {
  return decide(against_baseline(baseline, now), limits);
}

Comparison compare_as_backstop(const Measurement& baseline, const Measurement& now,
                               const Limits& limits) {
  const Estimate estimate = against_baseline(baseline, now);
  Comparison out = decide(estimate, limits);
  out.settled = out.settled || estimate.change - estimate.slower <=
                                   estimate.threshold(limits) + (estimate.margin / 2);
  return out;
}

double ratio_of(const Measurement& now) { return stats::trimmed(now.ratios).mean; }

Comparison compare_paired(const Measurement& now, const Limits& limits) {
  stats::Trimmed ratios = stats::trimmed(now.ratios);
  const double level = now.value() / ratios.mean;
  if (now.ratios.size() < kLooks.front()) {
    ratios.deviation = std::max(ratios.deviation, kPairDeviation);
    ratios.standard_error = ratios.deviation / std::sqrt(kLooks.front());
    ratios.kept = kLooks.front() - 2;
  }
  return decide({.processes = now.ratios.size(),
                 .level = level,
                 .change = level * (ratios.mean - 1),
                 .deviation = level * ratios.deviation,
                 .margin = level * stats::margin_of_difference(ratios, {}, kTail)},
                limits);
}

}  // namespace driftgate::gate
