#include "gate/rules.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "gate/compare.h"
#include "gate/times.h"

namespace driftgate::gate {
namespace {

std::string joined(std::vector<std::string> notes) {
  std::erase(notes, "");
  return fmt::to_string(fmt::join(notes, "; "));
}

MetricOutcome outcome_of(const Expectation& expected, const Evidence& evidence, Verdict verdict,
                         std::string note) {
  MetricOutcome out;
  out.metric = expected.metric->name;
  out.unit = expected.metric->unit;
  out.machine = expected.machine;
  out.verdict = verdict;
  out.now = evidence.open() ? evidence.measurement : std::nullopt;
  out.baseline = expected.baseline;
  out.baseline_toolchain = expected.baseline_toolchain;
  if (expected.metric->gated()) {
    out.threshold = expected.limits.threshold;
  }
  out.note = joined({out.now ? out.now->remark : "", evidence.unpaired, std::move(note)});
  out.acceptable = invites_refresh(verdict);
  return out;
}

MetricOutcome acceptable(MetricOutcome outcome, bool is_acceptable = true) {
  outcome.acceptable = is_acceptable;
  return outcome;
}

/// Whether a refresh may drop the baseline of a metric that the body no longer has.
bool can_drop(const Expectation& expected, const Evidence& evidence) {
  return !evidence.withdrawn.empty() && expected.baseline && !expected.value && !expected.required;
}

MetricOutcome unmeasured(const Expectation& expected, const Evidence& evidence) {
  if (!evidence.disturbed.empty()) {
    return outcome_of(expected, evidence, Verdict::Inconclusive, evidence.disturbed);
  }
  // A counter that is asked for and does not exist is a misspelling.
  const std::string absence = evidence.unavailable + evidence.withdrawn;
  const bool excused = !absence.empty() && !expected.baseline && !expected.required &&
                       !expected.metric->is_counter();
  const std::string cause = evidence.failure + absence;
  return acceptable(outcome_of(expected, evidence, excused ? Verdict::NotGated : Verdict::Error,
                               cause.empty() ? "the worker did not report it" : cause),
                    can_drop(expected, evidence));
}

/// Why the measurement is not what the case insists on, or "".
std::string unexpected(const Expectation& expected, const Measurement& now) {
  const auto differs = [&](double sample) { return expected.value && sample != *expected.value; };
  return std::ranges::any_of(now.samples, differs)
             ? fmt::format("the case expects {:g} for each call", expected.value.value_or(0))
             : "";
}

MetricOutcome outcome_of(const Expectation& expected, const Evidence& evidence,
                         Comparison comparison) {
  MetricOutcome out =
      outcome_of(expected, evidence, comparison.verdict, std::move(comparison.note));
  out.visible = comparison.visible;
  out.settled = comparison.settled;
  return out;
}

/// The baseline, if this time can be set against it.
const Measurement* comparable_baseline(const Expectation& expected, const Measurement& now) {
  return expected.baseline && expected.baseline->method == now.method ? &*expected.baseline
                                                                      : nullptr;
}

std::string accepted_note(const Pairing& pairing, const Measurement& now) {
  return fmt::format("{:+.1f}% when paired with {}, but {}", 100 * (ratio_of(now) - 1),
                     pairing.with, pairing.accepted);
}

MetricOutcome against_partner(const Expectation& expected, const Evidence& evidence,
                              const Measurement& now) {
  const Pairing& pairing = expected.pairing;
  const Measurement* baseline = comparable_baseline(expected, now);
  Comparison paired = compare_paired(baseline, now, expected.limits);
  if (!pairing.accepted.empty() && baseline == nullptr && paired.verdict == Verdict::Regressed) {
    return acceptable(outcome_of(expected, evidence,
                                 expected.lenient ? Verdict::NotGated : Verdict::NoBaseline,
                                 accepted_note(pairing, now)));
  }
  // Only a baseline can be stale.
  if (paired.verdict == Verdict::Stale && !pairing.is_baseline) {
    paired.verdict = Verdict::Improved;
  }
  paired.note = joined({"paired with " + pairing.with, paired.note, evidence.backstop});
  MetricOutcome out = outcome_of(expected, evidence, paired);
  out.reference = now.value() / ratio_of(now);
  return out;
}

bool is_too_unsteady(const Expectation& expected, const Measurement& count) {
  return (expected.only_if_exact || expected.metric->is_rough()) && !repeats(count);
}

MetricOutcome against_baseline(const Expectation& expected, const Evidence& evidence,
                               const Measurement& baseline, const Measurement& now) {
  const auto conclude = [&](Verdict verdict, std::string note) {
    return outcome_of(expected, evidence, verdict, std::move(note));
  };
  if (!evidence.method_lost.empty()) {
    return acceptable(conclude(
        Verdict::Error, "it cannot be measured as its baseline was: " + evidence.method_lost));
  }
  if (baseline.method != now.method) {
    // A time's method follows from the case. A count's changes only with driftgate.
    return conclude(now.kind == MetricKind::Count ? Verdict::Stale : Verdict::NoBaseline,
                    fmt::format("measured by '{}' and its baseline by '{}', which do not compare",
                                now.method, baseline.method));
  }
  if (is_too_unsteady(expected, baseline)) {
    return conclude(Verdict::NotGated, "its baseline did not repeat from process to process");
  }
  const Comparison comparison = compare(baseline, now, expected.limits);
  if (comparison.verdict <= Verdict::Stale && evidence.held_up &&
      follows_the_clock(baseline, now, *evidence.held_up, expected.limits)) {
    return conclude(Verdict::Inconclusive,
                    fmt::format("it depends on elapsed time: held up, the same calls gave {:.6g}",
                                evidence.held_up->count));
  }
  if (comparison.verdict <= Verdict::Stale && evidence.in_other_layouts) {
    return outcome_of(
        expected, evidence,
        compare_across_layouts(baseline, now, *evidence.in_other_layouts, expected.limits)
            .value_or(comparison));
  }
  return outcome_of(expected, evidence, comparison);
}

}  // namespace

MetricOutcome judge(const Expectation& expected, const Evidence& evidence) {
  const auto conclude = [&](Verdict verdict, std::string note) {
    return outcome_of(expected, evidence, verdict, std::move(note));
  };
  const auto& baseline = expected.baseline;
  if (!evidence.measurement || !evidence.open()) {
    return unmeasured(expected, evidence);
  }
  const Measurement& now = *evidence.measurement;
  if (std::string complaint = unexpected(expected, now); !complaint.empty()) {
    return acceptable(conclude(Verdict::Regressed, std::move(complaint)), false);
  }
  if (!expected.metric->gated()) {
    return conclude(Verdict::NotGated, "");
  }
  if (!now.ratios.empty() && evidence.method_lost.empty()) {
    return against_partner(expected, evidence, now);
  }
  if (baseline) {
    return against_baseline(expected, evidence, *baseline, now);
  }
  return expected.lenient ? acceptable(conclude(Verdict::NotGated,
                                                "this CPU model has no time baselines at all"))
                          : conclude(Verdict::NoBaseline, "");
}

std::optional<Recheck> recheck(const Expectation& expected, const Evidence& evidence) {
  if (!evidence.measurement || !evidence.open()) {
    return std::nullopt;
  }
  const Measurement& now = *evidence.measurement;
  const Measurement* baseline = comparable_baseline(expected, now);
  if (baseline == nullptr || now.ratios.empty()) {
    return std::nullopt;
  }
  const Verdict paired = compare_paired(baseline, now, expected.limits).verdict;
  if (!expected.pairing.accepted.empty() && paired != Verdict::Pass) {
    return Recheck{accepted_note(expected.pairing, now), true};
  }
  const Verdict suspected = suspicion(*baseline, now, expected.limits);
  const bool pair_has_it =
      paired == Verdict::Regressed || (paired == Verdict::Stale && expected.pairing.is_baseline);
  if (pair_has_it || suspected == Verdict::Pass) {
    return std::nullopt;
  }
  return Recheck{
      fmt::format("{:+.1f}% when paired with {}, so that is {} too", 100 * (ratio_of(now) - 1),
                  expected.pairing.with, suspected == Verdict::Stale ? "faster" : "slower"),
      false};
}

MetricOutcome record(const Expectation& expected, const Evidence& evidence) {
  if (can_drop(expected, evidence)) {
    return outcome_of(expected, evidence, Verdict::Recorded, evidence.withdrawn);
  }
  if (!evidence.measurement || !evidence.open()) {
    return unmeasured(expected, evidence);
  }
  const Measurement& now = *evidence.measurement;
  if (std::string complaint = unexpected(expected, now); !complaint.empty()) {
    return outcome_of(expected, evidence, Verdict::Error, std::move(complaint));
  }
  if (!expected.metric->gated()) {
    return outcome_of(expected, evidence, Verdict::NotGated, "");
  }
  return outcome_of(expected, evidence, Verdict::Recorded,
                    is_too_unsteady(expected, now)
                        ? "it does not repeat from process to process, so it will not be gated"
                        : compare(now, now, expected.limits).note);
}

Verdict overall(std::span<const MetricOutcome> metrics) {
  Verdict first = Verdict::NotGated;
  for (const MetricOutcome& metric : metrics) {
    first = std::min(first, metric.verdict);
  }
  return first == Verdict::NotGated ? Verdict::NoBaseline : first;
}

bool is_acceptable(std::span<const MetricOutcome> metrics) {
  const auto blocks = [](const MetricOutcome& metric) {
    return metric.verdict <= Verdict::Regressed && !metric.acceptable;
  };
  const Verdict verdict = overall(metrics);
  return (invites_refresh(verdict) || verdict == Verdict::Error) &&
         std::ranges::any_of(metrics, &MetricOutcome::acceptable) &&
         std::ranges::none_of(metrics, blocks);
}

void quarantine(CaseOutcome& outcome, const std::string& reason) {
  outcome.quarantine = reason;
  outcome.reason =
      fmt::format("quarantined: {}\n{} '{}'{}{}", reason, kWouldBe, name_of(outcome.verdict),
                  outcome.reason.empty() ? "" : ": ", outcome.reason);
  outcome.verdict = Verdict::Skipped;
  outcome.required = outcome.acceptable = false;
}

}  // namespace driftgate::gate
