#include "baseline/adoption.h"

#include <fmt/format.h>

#include <algorithm>

#include "gate/times.h"

namespace driftgate::baseline {
namespace {

/// A baseline that leaves a gate in doubt by this much could not show a doubling.
constexpr double kUselessNoise = 1;

/// Only a pair can judge a `time` that has no baseline. Recording that would start to gate every
/// other test on this CPU model, so it is left alone unless nothing else accounts for a slowdown.
bool is_spared(const MetricOutcome& metric, const CaseOutcome& run) {
  return metric.metric == "time" && !metric.baseline && metric.verdict != Verdict::NoBaseline &&
         (metric.verdict != Verdict::Regressed ||
          std::ranges::count(run.metrics, Verdict::Regressed, &MetricOutcome::verdict) > 1);
}

std::string flaw_in(const MetricOutcome& metric) {
  if (!metric.now) {
    return metric.verdict == Verdict::Recorded ? "" : "has no figure";
  }
  if (!metric.now->ratios.empty()) {
    return "was timed only in pairs, whose sides slow each other; with CI set, a run times it "
           "alone too";
  }
  if (!gate::is_complete(*metric.now)) {
    return "was measured in too few processes";
  }
  // A refresh has made this check itself, unless it was told not to.
  const bool noisy = metric.now->kind == MetricKind::Time && metric.verdict != Verdict::Recorded &&
                     gate::noise_of(*metric.now) > kUselessNoise;
  return noisy ? "differs too much from process to process" : "";
}

}  // namespace

Adoption adoption_from(const CaseOutcome& run) {
  if (run.verdict == Verdict::Error || run.verdict == Verdict::Inconclusive) {
    return {.refusal = fmt::format("its run ended in '{}'", name_of(run.verdict))};
  }
  if (run.verdict != Verdict::Recorded && !invites_refresh(run.verdict)) {
    return {};
  }
  Adoption out;
  for (const MetricOutcome& metric : run.metrics) {
    // As in a refresh: a change under the threshold would use up the next change's room.
    const bool passed_count = metric.verdict == Verdict::Pass && metric.now &&
                              metric.now->kind == MetricKind::Count &&
                              gate::is_complete(*metric.now);
    const bool recorded = metric.verdict == Verdict::Recorded && (metric.now || metric.baseline);
    if (!passed_count && !recorded &&
        (!invites_refresh(metric.verdict) || is_spared(metric, run))) {
      continue;
    }
    if (const std::string flaw = flaw_in(metric); !flaw.empty()) {
      return {.refusal = metric.metric + " " + flaw};
    }
    out.metrics.push_back(metric);
    if (passed_count) {
      out.metrics.back().verdict = Verdict::Recorded;
    }
  }
  return out;
}

}  // namespace driftgate::baseline
