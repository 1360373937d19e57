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
/// That many show that a path is taken which a count that repeated never took.
constexpr std::ptrdiff_t kWitnesses = 2;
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

double threshold_for(const Measurement& baseline, const Limits& limits) {
  return std::max(limits.threshold.around(baseline.value()),
                  metric_named(baseline.metric).resolution);
}

Comparison compare_counts(const Measurement& baseline, const Measurement& now,
                          const Limits& limits) {
  const Band band(baseline);
  const double threshold = threshold_for(baseline, limits);
  std::vector<double> excesses(now.samples.size());
  std::ranges::transform(now.samples, excesses.begin(),
                         [&](double sample) { return band.excess(sample, now.better); });
  const auto [least, most] = std::ranges::minmax(excesses);
  Comparison out;
  if (!repeats(baseline) || !repeats(now)) {
    out.note = "it does not repeat from process to process, so its spread is allowed for";
    if (now.better == Better::Lower && baseline.value() > 0) {
      out.visible = ((band.high + threshold) / baseline.value()) - 1;
    }
  }
  // Threads can agree by luck in all of a baseline's processes.
  const bool is_witnessed =
      repeats(baseline) && !limits.threaded && std::ranges::count_if(excesses, [&](double excess) {
                                                 return excess > threshold;
                                               }) >= kWitnesses;
  if (is_witnessed) {
    out.verdict = Verdict::Regressed;
    out.note = least > threshold ? out.note : "only some processes take the dearer path";
    return out;
  }
  if (least >= -threshold && most <= threshold) {
    out.verdict = Verdict::Pass;
  } else if (is_complete(now)) {
    const bool typical = band.excess(now.value(), now.better) <= threshold;
    out.verdict = beyond_limits(least, most, threshold, limits.stale.around(baseline.value()))
                      .value_or(typical ? Verdict::Pass : Verdict::Inconclusive);
  }
  if (metric_named(now.metric).zero_means_idle && now.exact() && now.value() == 0) {
    out.note = "the body does no work; the compiler may have optimised it away";
    if (baseline.value() > 0) {
      out.verdict = is_complete(now) ? Verdict::Stale : Verdict::Inconclusive;
    }
  }
  const bool unconfirmed = out.verdict <= Verdict::Stale && now.samples.size() < kFailingProcesses;
  out.settled = !unconfirmed && (out.verdict != Verdict::Inconclusive || is_complete(now));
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
  const bool needs_few = measurement.exact() || (measurement.kind == MetricKind::Count &&
                                                 metric_named(measurement.metric).is_rough());
  return measurement.samples.size() >= (needs_few ? kExactProcesses : kNoisyProcesses);
}

bool repeats(const Measurement& count) {
  const auto [least, most] = std::ranges::minmax(count.samples);
  return most - least <= metric_named(count.metric).agreement * most;
}

bool is_look(const Measurement& measurement) {
  return measurement.kind == MetricKind::Time
             ? std::ranges::count(kLooks, measurement.samples.size()) != 0
             : measurement.samples.size() >= kNoisyProcesses;
}

Comparison compare(const Measurement& baseline, const Measurement& now, const Limits& limits) {
  return now.kind == MetricKind::Time ? compare_stored(baseline, now, limits)
                                      : compare_counts(baseline, now, limits);
}

std::optional<Comparison> compare_across_layouts(const Measurement& baseline,
                                                 const Measurement& now,
                                                 const std::vector<double>& others,
                                                 const Limits& limits) {
  Measurement all = now;
  all.samples.append_range(others);
  const Band band(all);
  const double threshold = threshold_for(baseline, limits);
  if (others.empty() || band.excess(baseline.value(), Better::Neither) > threshold) {
    return std::nullopt;
  }
  const auto [least, most] = std::ranges::minmax(all.samples);
  Comparison out;
  out.verdict = Verdict::Pass;
  out.visible = (threshold + (most - band.low)) / std::max(baseline.value(), 1.0);
  out.note = fmt::format(
      "it depends on where the linker puts things, which is allowed for: at other addresses, the "
      "same code gave {:.6g} to {:.6g}",
      least, most);
  return out;
}

double ceiling_of(const Measurement& baseline, const Limits& limits) {
  return Band(baseline).high + threshold_for(baseline, limits);
}

bool follows_the_clock(const Measurement& baseline, const Measurement& now, const HeldUp& held_up,
                       const Limits& limits) {
  constexpr double kLeastSlowdown = 1.5;
  const Band band(baseline);
  const double threshold = threshold_for(baseline, limits);
  const auto [least, most] = std::ranges::minmax(now.samples);
  const double last = now.samples.back();  // The slowdown is measured against its process.
  // The extra work took time too, which is no part of the delay that caused it.
  const double more_work = std::max(held_up.count / std::max(last, 1.0), 1.0);
  const double extra_time = std::max(held_up.slowdown / more_work, kLeastSlowdown) - 1;
  // Work that is due every so often grows with the time, and a spinning wait shrinks. A count that
  // only falls back to the baseline has taken another path.
  const double due = std::max(held_up.count - last, 0.0) / extra_time;
  const double spun = held_up.count < std::min(least, band.low) - threshold
                          ? (least - held_up.count) * (1 + (1 / extra_time))
                          : 0;
  if (most <= band.high + threshold) {
    return most < band.low &&
           band.low - most <= 4 * (due + spun);  // The baseline's machine may have been far slower.
  }
  // The smallest rise is the one that counts. A few events give that part only roughly.
  double risen = most;
  for (const double sample : now.samples) {
    risen = sample > band.high + threshold ? std::min(risen, sample) : risen;
  }
  return risen - band.high - threshold <= 2 * (due + spun);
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
  if (const Metric& metric = metric_named(now.metric); metric.is_rough()) {
    return repeats(baseline) != repeats(now) ||
           (repeats(now) && std::abs(now.value() - baseline.value()) >
                                std::max(metric.agreement * baseline.value(), metric.resolution));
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
