#include "gate/compare.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "gate/times.h"

namespace driftgate::gate {
namespace {

constexpr std::size_t kExactProcesses = 3;
/// A count that takes one of three values in each process is the same in three once in nine times.
constexpr std::size_t kFailingProcesses = 6;
constexpr std::size_t kNoisyProcesses = kLooks.front();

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
    if (now.better == Better::Lower && baseline.value() > 0) {
      out.visible = ((band.high + threshold) / baseline.value()) - 1;
    }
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

}  // namespace

std::optional<Verdict> beyond_limits(double least, double most, double threshold, double stale) {
  if (least > threshold) {
    return Verdict::Regressed;
  }
  if (most < -threshold) {
    return most < -stale ? Verdict::Stale : Verdict::Improved;
  }
  return std::nullopt;
}

bool is_complete(const Measurement& measurement) {
  return measurement.samples.size() >= (measurement.exact() ? kExactProcesses : kNoisyProcesses);
}

bool is_look(const Measurement& measurement) {
  return measurement.kind == MetricKind::Time
             ? std::ranges::count(kLooks, measurement.samples.size()) != 0
             : measurement.samples.size() >= kNoisyProcesses;
}

Comparison compare(const Measurement& baseline, const Measurement& now, const Limits& limits) {
  Comparison out = now.kind == MetricKind::Time ? compare_stored(baseline, now, limits)
                                                : compare_counts(baseline, now, limits);
  if (metric_named(now.metric).zero_means_idle && now.exact() && now.value() == 0) {
    out.note = "the body does no work; the compiler may have optimised it away";
    if (baseline.value() > 0) {
      out.verdict = is_complete(now) ? Verdict::Stale : Verdict::Inconclusive;
    }
  }
  if (now.kind == MetricKind::Count) {
    const bool unconfirmed =
        out.verdict <= Verdict::Stale && now.samples.size() < kFailingProcesses;
    out.settled = !unconfirmed && (out.verdict != Verdict::Inconclusive || is_complete(now));
  }
  return out;
}

bool exceeds(const Measurement& baseline, double at_least, const Limits& limits) {
  return Band(baseline).excess(at_least, baseline.better) >
         limits.threshold.around(baseline.value());
}

bool is_loose(const Measurement& baseline, const Limit& threshold) {
  const double level = baseline.value();
  const auto [least, most] = std::ranges::minmax(baseline.samples);
  const double noise =
      baseline.kind == MetricKind::Time ? level * noise_of(baseline) : most - least;
  const Limit usual = limits_for(metric_named(baseline.metric), {}, {}).threshold;
  return threshold.around(level) > 5 * std::max({usual.around(level), level / 100, noise});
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
