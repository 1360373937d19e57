#include "gate/rules.h"

#include <fmt/format.h>

#include <algorithm>

#include "gate/compare.h"

namespace driftgate::gate {
namespace {

MetricOutcome outcome_of(const Expectation& expected, const Evidence& evidence, Verdict verdict,
                         std::string note) {
  MetricOutcome out;
  out.metric = expected.metric->name;
  out.unit = expected.metric->unit;
  out.machine = expected.machine;
  out.verdict = verdict;
  out.now = evidence.measurement;
  out.baseline = expected.baseline;
  out.baseline_toolchain = expected.baseline_toolchain;
  out.threshold = expected.limits.threshold;
  out.note = std::move(note);
  return out;
}

MetricOutcome unmeasured(const Expectation& expected, const Evidence& evidence) {
  const bool excused = !evidence.unavailable.empty() && !expected.baseline && !expected.required;
  const std::string cause = evidence.failure + evidence.unavailable;
  return outcome_of(expected, {}, excused ? Verdict::NotGated : Verdict::Error,
                    cause.empty() ? "the worker did not report it" : cause);
}

}  // namespace

MetricOutcome judge(const Expectation& expected, const Evidence& evidence) {
  const auto conclude = [&](Verdict verdict, std::string note) {
    return outcome_of(expected, evidence, verdict, std::move(note));
  };
  const auto& baseline = expected.baseline;
  if (baseline && evidence.at_least && exceeds(*baseline, *evidence.at_least, expected.limits)) {
    return conclude(
        Verdict::Regressed,
        fmt::format("at least {:.0f} when stepping gave up; {}", *evidence.at_least,
                    evidence.measurement ? "the figure shown is Callgrind's" : evidence.failure));
  }
  if (!evidence.measurement || !evidence.open()) {
    return unmeasured(expected, evidence);
  }
  const Measurement& now = *evidence.measurement;
  if (!baseline) {
    return expected.gated
               ? conclude(Verdict::NoBaseline, "")
               : conclude(Verdict::NotGated, "this CPU model has no time baselines at all");
  }
  if (!evidence.method_lost.empty()) {
    return conclude(Verdict::Error,
                    "it cannot be counted as its baseline was: " + evidence.method_lost);
  }
  if (baseline->method != now.method) {
    return conclude(Verdict::NoBaseline,
                    fmt::format("measured by '{}' and its baseline by '{}', which do not compare",
                                now.method, baseline->method));
  }
  Comparison comparison = compare(*baseline, now, expected.limits);
  MetricOutcome out = conclude(comparison.verdict, std::move(comparison.note));
  out.visible = comparison.visible;
  return out;
}

MetricOutcome record(const Expectation& expected, const Evidence& evidence) {
  if (!evidence.measurement || !evidence.open()) {
    return unmeasured(expected, evidence);
  }
  const Measurement& now = *evidence.measurement;
  return outcome_of(expected, evidence, Verdict::Recorded, compare(now, now, expected.limits).note);
}

Verdict overall(std::span<const MetricOutcome> metrics) {
  Verdict first = Verdict::NotGated;
  for (const MetricOutcome& metric : metrics) {
    first = std::min(first, metric.verdict);
  }
  return first == Verdict::NotGated ? Verdict::NoBaseline : first;
}

}  // namespace driftgate::gate
