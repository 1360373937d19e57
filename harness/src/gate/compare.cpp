#include "gate/compare.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "stats/interval.h"

namespace driftgate::gate {
namespace {

constexpr std::size_t kExactProcesses = 3;
constexpr std::size_t kNoisyProcesses = 8;
constexpr std::size_t kMaxProcesses = 16;

/// The chance, at each look, that noise alone carries the interval past the threshold.
constexpr double kTail = 0.001;
/// A pass before the sample is complete must clear the threshold by this many standard errors.
constexpr double kEarlyPassErrors = 1.28;
/// Code can feel a disturbance more than the probes do, so their change counts this many times.
constexpr double kProbeWeight = 2;
/// A comparison that could miss a slowdown of this size is too noisy to be called a pass.
constexpr double kBlindest = 0.5;
/// About a cycle, which the alignment of the timing loop can add or remove.
constexpr double kResolutionNs = 0.3;

/// The range of a count's baseline, widened by its own width if it did not repeat.
struct Band {
  double low;
  double high;

  explicit Band(const Measurement& baseline) {
    const auto [least, most] = std::ranges::minmax(baseline.samples);
    const double slack = (most - least) + (1e-12 * most);
    low = least - slack;
    high = most + slack;
  }

  /// How far outside the band `value` lies. Positive is worse.
  double excess(double value, Better better) const {
    const double outside = value - std::clamp(value, low, high);
    if (better == Better::Neither) {
      return std::abs(outside);
    }
    return better == Better::Lower ? outside : -outside;
  }
};

/// The verdict on a change that is known to lie between `least` and `most`. Positive is worse.
std::optional<Verdict> beyond_limits(double least, double most, double threshold, double stale) {
  if (least > threshold) {
    return Verdict::Regressed;
  }
  if (most < -threshold) {
    return most < -stale ? Verdict::Stale : Verdict::Improved;
  }
  return std::nullopt;
}

Comparison compare_counts(const Measurement& baseline, const Measurement& now,
                          const Limits& limits) {
  const Band band(baseline);
  const double threshold = limits.threshold.around(baseline.value());
  std::vector<double> excesses(now.samples.size());
  std::ranges::transform(now.samples, excesses.begin(),
                         [&](double sample) { return band.excess(sample, now.better); });
  const auto [least, most] = std::ranges::minmax(excesses);
  Comparison out;
  if (!baseline.exact() || !now.exact()) {
    out.note = "it does not repeat from process to process, so its spread is allowed for";
  }
  if (least >= -threshold && most <= threshold) {
    out.verdict = Verdict::Pass;
  } else if (is_complete(now)) {
    const bool typical = band.excess(now.value(), now.better) <= threshold;
    out.verdict = beyond_limits(least, most, threshold, limits.stale.around(baseline.value()))
                      .value_or(typical ? Verdict::Pass : Verdict::Inconclusive);
  }
  return out;
}

/// How much slower, and how much faster, any probe is than it was. Fractions, never negative.
struct MachineDrift {
  double slower = 0;
  double faster = 0;

  MachineDrift(const Measurement& baseline, const Measurement& now) {
    for (const auto& [name, samples] : now.probes) {
      if (const auto then = baseline.probes.find(name); then != baseline.probes.end()) {
        const double ratio = stats::trimmed(samples).mean / stats::trimmed(then->second).mean;
        slower = std::max(slower, ratio - 1);
        faster = std::max(faster, 1 - ratio);
      }
    }
  }
};

Comparison compare_times(const Measurement& baseline, const Measurement& now,
                         const Limits& limits) {
  const stats::Trimmed then = stats::trimmed(baseline.samples);
  const stats::Trimmed current = stats::trimmed(now.samples);
  const double threshold = std::max(limits.threshold.around(then.mean), kResolutionNs);
  const MachineDrift drift(baseline, now);
  const double slower = kProbeWeight * drift.slower * then.mean;
  const double faster = kProbeWeight * drift.faster * then.mean;
  const auto fraction = [&](double amount) { return amount / std::max(then.mean, kResolutionNs); };

  Comparison out;
  if (!is_complete(now)) {
    const double change = stats::median(now.samples) - then.mean;
    const double error = then.deviation / std::sqrt(static_cast<double>(now.samples.size()));
    if (change >= -threshold && change + (kEarlyPassErrors * error) <= threshold) {
      out.verdict = Verdict::Pass;
    }
    out.visible = fraction(threshold + stats::margin_of_difference(then, then, kTail) + slower);
    return out;
  }

  const double change = current.mean - then.mean;
  const double margin = stats::margin_of_difference(then, current, kTail);
  out.visible = fraction(threshold + margin + slower);
  if (const auto verdict = beyond_limits(change - margin - slower, change + margin + faster,
                                         threshold, limits.stale.around(then.mean))) {
    out.verdict = *verdict;
  } else if (change + margin <= threshold ||
             (change <= threshold && fraction(margin) <= kBlindest)) {
    out.verdict = Verdict::Pass;
  } else if (slower > margin) {
    out.note = fmt::format("the machine itself is {:.0f}% slower than it was for the baseline",
                           100 * drift.slower);
  } else {
    out.note = fmt::format("too noisy to tell: {:+.1f}% give or take {:.1f}%, after {} processes",
                           100 * fraction(change), 100 * fraction(margin), now.samples.size());
  }
  return out;
}

}  // namespace

bool is_complete(const Measurement& measurement) {
  return measurement.samples.size() >= (measurement.exact() ? kExactProcesses : kNoisyProcesses);
}

bool may_grow(const Measurement& measurement) {
  return measurement.kind == MetricKind::Time ? measurement.samples.size() < kMaxProcesses
                                              : !is_complete(measurement);
}

Comparison compare(const Measurement& baseline, const Measurement& now, const Limits& limits) {
  Comparison out = now.kind == MetricKind::Time ? compare_times(baseline, now, limits)
                                                : compare_counts(baseline, now, limits);
  if (metric_named(now.metric).zero_means_idle && now.exact() && now.value() == 0) {
    out.note = "the body does no work; the compiler may have optimised it away";
    if (baseline.value() > 0) {
      out.verdict = is_complete(now) ? Verdict::Stale : Verdict::Inconclusive;
    }
  }
  return out;
}

bool exceeds(const Measurement& baseline, double at_least, const Limits& limits) {
  return Band(baseline).excess(at_least, baseline.better) >
         limits.threshold.around(baseline.value());
}

bool has_moved(const Measurement& baseline, const Measurement& now, const Limits& limits) {
  if (baseline.method != now.method || baseline.calls != now.calls ||
      baseline.better != now.better) {
    return true;
  }
  if (now.kind == MetricKind::Count) {
    // Even a change under the threshold is adopted, or it would use up the next change's room.
    const Band band(baseline);
    return baseline.exact() != now.exact() || band.excess(now.value(), now.better) != 0;
  }
  return compare(baseline, now, limits).verdict != Verdict::Pass ||
         std::abs(now.value() - baseline.value()) >
             std::max(limits.threshold.around(baseline.value()), kResolutionNs);
}

}  // namespace driftgate::gate
