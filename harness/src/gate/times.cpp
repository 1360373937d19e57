#include "gate/times.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "stats/estimators.h"
#include "stats/interval.h"
#include "stats/paired.h"

// Changes are logarithms of ratios here, so that noise is the same size at any level.

namespace driftgate::gate {
namespace {

/// The chance that noise carries a change of just the threshold past it, over all looks together.
constexpr double kStoredErrorRate = 0.01;
constexpr double kPairedErrorRate = 0.05;
/// A pass before the last look must clear the threshold by this many standard errors.
constexpr double kEarlyPassErrors = 1.28;
/// A comparison whose noise alone is this wide is too blind to be called a pass.
constexpr double kBlindest = 0.5;
/// A few pairs show no spread, so until the first look at least this much, or the baseline's, is
/// assumed.
constexpr double kPairDeviation = 0.015;
/// A body follows the clock if dividing by the clock probe leaves less than this of its spread.
constexpr double kFollows = 0.8;
/// A body may feel a change of the clock this much more, or this much less, than the probe does.
constexpr double kFeelsMore = 0.25;
constexpr double kFeelsLess = 0.5;
/// The most that a slower clock excuses, in a body that has not been seen to follow it.
constexpr double kMostExcused = 0.3;
/// The probes see one core. What lies between cores can change by this much, for seconds on end.
constexpr double kThreadedWander = 0.2;
/// A change of the memory probe that a body which follows the clock does not feel.
constexpr double kHarmlessMemoryDrift = 0.3;

/// A body that writes main memory feels its change this many times as much as the probe, which
/// reads.
constexpr double kMainMemoryFelt = 1.5;

/// A call that is timed alone is known no better than this.
constexpr double kClockReadingNs = 10;

/// What the processes so far say about the change of a time.
struct Estimate {
  std::size_t processes = 0;
  double level = 0;  ///< In nanoseconds: what it is a change from.
  double change = 0;
  double deviation = 0;  ///< Of one process.
  double margin = 0;     ///< At this look; before the first, as foreseen for that one.
  double wander = 0;     ///< Between sessions. No number of processes makes this smaller.
  /// How much of a rise, or of a fall, may be the machine's own.
  double slower = 0;
  double faster = 0;
  double clock = 0;  ///< The clock probe's change, unless it has been divided out.
  double fastest = std::numeric_limits<double>::infinity();  ///< From fastest process to fastest.

  double nanoseconds(double of_change) const { return level * std::expm1(of_change); }
  double threshold(const Limits& limits) const {
    return std::max(limits.threshold.around(level), kResolutionNs);
  }

  /// The verdict, if all of an interval of this half-width lies beyond a limit.
  std::optional<Verdict> beyond(const Limits& limits, double width) const {
    return beyond_limits(nanoseconds(std::min(change - width, fastest) - wander - slower),
                         nanoseconds(change + width + wander + faster), threshold(limits),
                         limits.stale.around(level));
  }
};

bool passes(const Estimate& estimate, const Limits& limits, bool is_look) {
  const auto within = [&](double change) {
    return estimate.nanoseconds(change) <= estimate.threshold(limits);
  };
  // A slower clock excuses a rise. A faster one may hide a rise, so it costs all the looks.
  if (estimate.processes >= kLooks.back()) {
    return within(std::min(estimate.change, estimate.fastest) - std::max(estimate.clock, 0.0)) &&
           estimate.margin + estimate.wander <= kBlindest;
  }
  const double error = estimate.deviation / std::sqrt(static_cast<double>(estimate.processes));
  return within(estimate.change - estimate.clock + (kEarlyPassErrors * error)) &&
         (is_look || within(-(estimate.change + estimate.wander + estimate.faster)));
}

Comparison decide(const Estimate& estimate, const Limits& limits) {
  const double doubt = estimate.margin + estimate.wander;
  Comparison out{.visible = ((1 + (estimate.threshold(limits) / estimate.level)) *
                             std::exp(doubt + estimate.slower)) -
                            1};
  const bool is_look = std::ranges::count(kLooks, estimate.processes) != 0;
  if (const auto verdict = estimate.beyond(limits, estimate.margin); verdict && is_look) {
    out.verdict = *verdict;
  } else if (passes(estimate, limits, is_look)) {
    out.verdict = Verdict::Pass;
  } else {
    out.settled = estimate.processes >= kLooks.back();
    out.note =
        fmt::format("{}: {:+.1f}% give or take {:.1f}%, after {} processes",
                    estimate.slower > doubt ? "the machine itself is not as it was for the baseline"
                                            : "too noisy to tell",
                    100 * std::expm1(estimate.change), 100 * std::expm1(doubt + estimate.slower),
                    estimate.processes);
  }
  return out;
}

std::vector<double> logarithms(std::vector<double> values) {
  for (double& value : values) {
    value = std::log(std::max(value, stats::kLeastNanoseconds));
  }
  return values;
}

/// One session's processes. A probe that it lacks counts as constant.
struct Session {
  std::vector<double> plain;
  std::vector<double> clocked;  ///< Divided by the clock probe of the same process.
  stats::Trimmed clock;
  stats::Trimmed memory;
  stats::Trimmed main_memory;

  Session(const Measurement& own, const Measurement& other)
      : plain(logarithms(own.samples)), clocked(plain) {
    const auto probe = [&](const char* name) {
      const auto has = [&](const Measurement& one) {
        return one.probes.contains(name) && one.probes.at(name).size() == one.samples.size();
      };
      return has(own) && has(other) ? logarithms(own.probes.at(name))
                                    : std::vector<double>(plain.size());
    };
    const std::vector<double> clocks = probe(kClockProbe);
    std::ranges::transform(plain, clocks, clocked.begin(), std::minus{});
    clock = stats::trimmed(clocks);
    memory = stats::trimmed(probe(kMemoryProbe));
    main_memory = stats::trimmed(probe(kMainMemoryProbe));
  }

  /// Chosen by its plain time: a disturbed probe would make a slow process look fast.
  double fastest(bool by_clock) const {
    return *((by_clock ? clocked : plain).begin() +
             (std::ranges::min_element(plain) - plain.begin()));
  }
};

Estimate against_baseline(const Measurement& baseline, const Measurement& now,
                          const Limits& limits) {
  const Session first(baseline, now);
  const Session second(now, baseline);
  // Until the first look, only the baseline has enough processes to show a spread.
  const bool complete = is_complete(now);
  const auto spread = [&](std::vector<double> Session::* values) {
    return std::hypot(stats::trimmed(first.*values).deviation,
                      complete ? stats::trimmed(second.*values).deviation : 0);
  };
  const bool follows = spread(&Session::clocked) < kFollows * spread(&Session::plain);
  const std::vector<double>& samples = follows ? second.clocked : second.plain;
  const stats::Trimmed then = stats::trimmed(follows ? first.clocked : first.plain);
  const stats::Trimmed current = complete ? stats::trimmed(samples) : then;

  Estimate out;
  out.processes = samples.size();
  out.level = std::max(baseline.value(), stats::kLeastNanoseconds);
  out.change = (complete ? current.mean : stats::median(samples)) - then.mean;
  out.fastest = second.fastest(follows) - first.fastest(follows);
  out.deviation = out.wander = std::max(then.deviation, current.deviation);
  out.margin = stats::margin_of_difference(then, current, kStoredErrorRate / kLooks.size());
  const double clock = second.clock.mean - first.clock.mean;
  const double memory = second.memory.mean - first.memory.mean;
  if (follows) {
    out.slower = std::max(kFeelsMore * clock, kFeelsLess * -clock) +
                 std::max(memory - kHarmlessMemoryDrift, 0.0);
    out.faster = std::max(kFeelsMore * -clock, kFeelsLess * clock) +
                 std::max(-memory - kHarmlessMemoryDrift, 0.0);
  } else {
    out.clock = std::min(clock, kMostExcused);
    out.wander = std::max(out.wander, first.memory.deviation / 2);
    out.slower = std::max({(1 + kFeelsMore) * clock, memory, 0.0});
    out.faster = std::max({(1 + kFeelsMore) * -clock, -memory, 0.0});
  }
  const double main_memory = kMainMemoryFelt * (second.main_memory.mean - first.main_memory.mean);
  out.slower = std::max(out.slower, main_memory);
  out.faster = std::max(out.faster, -main_memory);
  out.wander = std::max(out.wander, limits.threaded ? kThreadedWander : 0);
  return out;
}

}  // namespace

Comparison compare_stored(const Measurement& baseline, const Measurement& now,
                          const Limits& limits) {
  const Estimate estimate = against_baseline(baseline, now, limits);
  Comparison out = decide(estimate, limits);
  const double plain = (now.value() / estimate.level) - 1;
  if (out.note.empty() && std::abs(plain - std::expm1(estimate.change - estimate.clock)) > 0.03) {
    out.note = fmt::format("{:+.1f}% when the clock's own change is taken out",
                           100 * std::expm1(estimate.change - estimate.clock));
  }
  return out;
}

double noise_of(const Measurement& baseline) {
  const Estimate estimate = against_baseline(baseline, baseline, {});
  const double doubt = estimate.margin + estimate.wander;
  return estimate.level * estimate.deviation < kClockReadingNs ? 0 : std::expm1(doubt);
}

Verdict suspicion(const Measurement& baseline, const Measurement& now, const Limits& limits) {
  Estimate estimate = against_baseline(baseline, now, limits);
  // The other side of a pair disturbs the memory probes, so only the clock excuses anything here.
  estimate.slower = std::max(estimate.clock, 0.0);
  const Verdict verdict = estimate.beyond(limits, estimate.margin / 2).value_or(Verdict::Pass);
  return verdict == Verdict::Improved ? Verdict::Pass : verdict;
}

double ratio_of(const Measurement& now) { return stats::trimmed(now.ratios).mean; }

Comparison compare_paired(const Measurement* baseline, const Measurement& now,
                          const Limits& limits) {
  std::vector<double> changes(now.ratios.size());
  std::ranges::transform(now.ratios, changes.begin(), [](double ratio) { return std::log(ratio); });
  stats::Trimmed pairs = stats::trimmed(changes);
  if (changes.size() < kLooks.front()) {
    pairs.deviation = std::max(
        {pairs.deviation, kPairDeviation,
         baseline == nullptr ? 0 : against_baseline(*baseline, *baseline, limits).deviation});
    pairs.standard_error = pairs.deviation / std::sqrt(kLooks.front());
    pairs.kept = kLooks.front() - 2;
  }
  Estimate estimate;
  estimate.processes = changes.size();
  estimate.level = std::max(now.value() / ratio_of(now), stats::kLeastNanoseconds);
  estimate.change = pairs.mean;
  estimate.deviation = pairs.deviation;
  estimate.margin = stats::margin_of_difference(pairs, {}, kPairedErrorRate / kLooks.size());
  return decide(estimate, limits);
}

}  // namespace driftgate::gate
