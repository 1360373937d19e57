#include "report/refresh.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "core/json.h"
#include "report/format.h"
#include "report/outcome.h"
#include "report/table.h"

namespace driftgate::report {
namespace {

using baseline::Action;
using baseline::Change;

std::string name_of(Action action) {
  constexpr std::array kNames{"unchanged", "added", "replaced", "removed", "refused"};
  return kNames.at(static_cast<std::size_t>(action));
}

std::string unrecorded_text(std::span<const CaseOutcome> outcomes) {
  std::string out;
  std::map<std::string, std::size_t> skipped;
  for (const CaseOutcome& outcome : outcomes) {
    if (outcome.verdict == Verdict::Skipped && !outcome.required && outcome.quarantine.empty()) {
      ++skipped[outcome.reason];
    } else {
      out += outcome_text(outcome) + "\n";
    }
  }
  for (const auto& [reason, count] : skipped) {
    out += fmt::format("Skipped {}: {}.\n", counted(count, "test"), reason);
  }
  return out;
}

std::string changes_text(const RefreshReport& report, bool with_machines) {
  Table table(
      {"case", "metric", ">baseline", ">now", ">change", "action", with_machines ? "machine" : ""});
  std::string notes;
  for (const auto& [case_name, metric, action] : report.changes) {
    if (action != Action::Unchanged) {
      table.add({case_name, metric.metric, quantity(metric.baseline), quantity(metric.now),
                 change(metric), name_of(action), with_machines ? metric.machine : ""});
    }
    if (action == Action::Replaced && metric.now && metric.baseline &&
        metric.now->kind == MetricKind::Time &&
        metric.now->value() < 0.75 * metric.baseline->value()) {
      notes += fmt::format(
          "  {}, {}: it fell by over a quarter; if no change explains that, refresh again\n",
          case_name, metric.metric);
    }
    if (!metric.note.empty()) {
      notes += fmt::format("  {}, {}: {}\n", case_name, metric.metric, metric.note);
    }
  }
  const auto count = [&](Action action) {
    return static_cast<std::size_t>(std::ranges::count(report.changes, action, &Change::action));
  };
  std::string out = (table.empty() ? "" : table.text()) + notes;
  out += (out.empty() ? "" : "\n") + unrecorded_text(report.unrecorded);
  if (const std::size_t refused = count(Action::Refused); refused != 0) {
    out += fmt::format(
        "Refused to replace {} that another toolchain, or number of threads, made. To replace "
        "them, add --replace-toolchain; to keep both, give this toolchain a DRIFTGATE_PROFILE.\n",
        counted(refused, "baseline"));
  }
  out += fmt::format("Metrics: {} added, {} replaced, {} unchanged. ", count(Action::Added),
                     count(Action::Replaced) + count(Action::Removed), count(Action::Unchanged));
  out += (report.files_written == 0
              ? "No file was changed.\n"
              : fmt::format("Wrote {} in {}.\n", counted(report.files_written, "file"),
                            report.folder));
  return out +
         (report.starts_gating_time
              ? "Time is now gated on this CPU model, so the other tests need baselines too.\n"
              : "");
}

Json changes_json(const RefreshReport& report) {
  Json changes = Json::array();
  for (const auto& [case_name, metric, action] : report.changes) {
    changes.push_back({{"case_name", case_name},
                       {"metric", metric.metric},
                       {"machine", metric.machine},
                       {"unit", metric.unit},
                       {"before", json_value(metric.baseline)},
                       {"after", json_value(metric.now)},
                       {"action", name_of(action)}});
  }
  return {{"changes", changes}, {"files_written", report.files_written}};
}

}  // namespace

std::string refresh_text(const RefreshReport& report) { return changes_text(report, false); }

std::string refresh_json(const RefreshReport& report) {
  Json out = changes_json(report);
  out["unrecorded"] = Json::parse(outcomes_json(report.unrecorded));
  return dump(out) + "\n";
}

std::string accept_text(const AcceptReport& report) {
  constexpr std::size_t kNamedTests = 5;
  std::string out;
  for (const auto& [what, why] : report.refusals) {
    out += printable(fmt::format("Refused {}: {}.", what, why)) + "\n";
  }
  out += changes_text(report.update, true);
  if (report.update.files_written != 0) {
    out += fmt::format("Reason: {}\n", printable(report.reason));
  }
  Table behind({"machine", ">tests", "such as"});
  for (const auto& [machine, tests] : report.left_behind) {
    const auto end = std::ranges::next(tests.begin(), kNamedTests, tests.end());
    behind.add({machine, fmt::to_string(tests.size()),
                fmt::to_string(fmt::join(tests.begin(), end, ", "))});
  }
  return behind.empty()
             ? out
             : out + "\nLeft behind, as these results have nothing for them:\n" + behind.text();
}

std::string accept_json(const AcceptReport& report) {
  Json out = changes_json(report.update);
  out["reason"] = report.reason;
  out["left_behind"] = report.left_behind;
  out["refused"] = Json::array();
  for (const auto& [what, why] : report.refusals) {
    out["refused"].push_back({{"name", what}, {"reason", why}});
  }
  return dump(out) + "\n";
}

}  // namespace driftgate::report
