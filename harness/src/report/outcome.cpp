#include "report/outcome.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <set>

#include "core/json.h"
#include "report/format.h"
#include "report/parts.h"
#include "report/table.h"

namespace driftgate::report {
namespace {

constexpr std::size_t kShownParts = 8;

std::string toolchain_lines(const CaseOutcome& outcome) {
  std::set<std::string> changes;
  for (const MetricOutcome& metric : outcome.metrics) {
    if (metric.baseline && metric.baseline_toolchain != outcome.toolchain) {
      changes.insert(fmt::format("  The toolchain is not the baseline's: {}\n",
                                 toolchain_change(metric.baseline_toolchain, outcome.toolchain)));
    }
  }
  return fmt::to_string(fmt::join(changes, ""));
}

std::string verdict_cell(const MetricOutcome& metric) {
  if (metric.verdict == Verdict::NotGated) {
    return "not gated";
  }
  if (metric.visible) {
    return fmt::format("{} (would see +{:.0f}%)", name_of(metric.verdict),
                       std::ceil(100 * *metric.visible));
  }
  return std::string(name_of(metric.verdict));
}

std::string metric_table(const CaseOutcome& outcome) {
  Table table({"metric", ">baseline", ">now", ">change", ">limit", "verdict"});
  std::string notes;
  bool measured = false;
  for (const MetricOutcome& metric : outcome.metrics) {
    if (is_range(metric.metric)) {
      continue;  // Ranges have a table of their own.
    }
    measured = measured || metric.now || !metric.note.empty();
    const bool limited = metric.threshold && metric.verdict != Verdict::NotGated;
    table.add(
        {metric.metric,
         metric.reference ? quantity(*metric.reference, metric.unit) : quantity(metric.baseline),
         quantity(metric.now), change(metric), limited ? limit(*metric.threshold, metric.unit) : "",
         verdict_cell(metric)});
    if (!metric.note.empty()) {
      notes += indented(metric.metric + ": " + metric.note, "  ");
    } else if (metric.verdict == Verdict::NoBaseline) {
      notes += fmt::format("  {}: no baseline for {}\n", metric.metric, metric.machine);
    }
  }
  return measured ? table.text() + notes : "";
}

/// A count's parts explain any red, such as one more allocation. A time's are too noisy for that.
std::string culprits(const CaseOutcome& outcome) {
  std::string out;
  for (const MetricOutcome& metric : outcome.metrics) {
    const bool has_own_story = metric.metric == kFirstCall;
    if ((has_own_story ? metric.verdict : outcome.verdict) == Verdict::Pass || !metric.baseline ||
        !metric.now || metric.baseline->method != metric.now->method) {
      continue;
    }
    const Measurement& before = *metric.baseline;
    const Measurement& after = *metric.now;
    if (after.kind == MetricKind::Count || metric.verdict != Verdict::Pass) {
      for (const char* by : {kByFunction, kByOperator, kByKernel, kBySystemCall}) {
        out += changed_parts(before, after, by, kShownParts);
      }
    }
  }
  return out;
}

Json metric_json(const MetricOutcome& metric) {
  return {{"metric", metric.metric},
          {"unit", metric.unit},
          {"machine", metric.machine},
          {"verdict", name_of(metric.verdict)},
          {"value", json_value(metric.now)},
          {"baseline", json_value(metric.baseline)},
          {"paired_with", json_or_null(metric.reference)},
          {"limit", metric.threshold ? Json(limit(*metric.threshold, metric.unit)) : Json()},
          {"visible_slowdown", json_or_null(metric.visible)},
          {"note", metric.note},
          {"record", metric.now ? measurement_to_json(*metric.now) : Json()}};
}

}  // namespace

std::string toolchain_change(const Toolchain& before, const Toolchain& after) {
  std::map<std::string, std::pair<std::string, std::string>> versions;
  for (const auto& [name, version] : before) {
    versions[name] = {version, "none"};
  }
  for (const auto& [name, version] : after) {
    versions.try_emplace(name, "none", "").first->second.second = version;
  }
  std::vector<std::string> changes;
  for (const auto& [name, pair] : versions) {
    if (pair.first != pair.second) {
      changes.push_back(fmt::format("{} {} -> {}", name, pair.first, pair.second));
    }
  }
  return fmt::to_string(fmt::join(changes, ", "));
}

std::string outcome_text(const CaseOutcome& outcome) {
  std::string out = fmt::format("{}: {}\n", outcome.case_name, name_of(outcome.verdict));
  out += toolchain_lines(outcome);
  out += indented(outcome.reason, "  ");
  if (outcome.required &&
      (outcome.verdict == Verdict::Skipped || outcome.verdict == Verdict::NoBaseline)) {
    out += "  DRIFTGATE_REQUIRE makes this a failure\n";
  }
  out += metric_table(outcome);
  out += culprits(outcome) + details_text(outcome.details);
  if (!outcome.output.empty()) {
    out += "\n  The worker printed:\n" + indented(outcome.output, "  | ");
  }
  return out;
}

std::string outcomes_json(std::span<const CaseOutcome> outcomes) {
  Json out = Json::array();
  for (const CaseOutcome& outcome : outcomes) {
    Json metrics = Json::array();
    for (const MetricOutcome& metric : outcome.metrics) {
      metrics.push_back(metric_json(metric));
    }
    out.push_back({{"case_name", outcome.case_name},
                   {"verdict", name_of(outcome.verdict)},
                   {"reason", outcome.reason},
                   {"quarantined", !outcome.quarantine.empty()},
                   {"toolchain", outcome.toolchain},
                   {"seconds", outcome.seconds},
                   {"details", details_to_json(outcome.details)},
                   {"metrics", metrics}});
  }
  return dump(out) + "\n";
}

}  // namespace driftgate::report
