#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "baseline/orphans.h"
#include "cli/advice.h"
#include "cli/baseline_commands.h"
#include "cli/descriptions.h"
#include "cli/selection.h"
#include "core/text.h"
#include "gate/compare.h"
#include "history/trend.h"
#include "report/format.h"
#include "report/outcome.h"
#include "report/records.h"
#include "report/summary.h"
#include "runner/built_from.h"
#include "runner/expectations.h"
#include "runner/git.h"

namespace driftgate::cli {
namespace {

struct Finding {
  std::string state;
  std::string detail = {};
};

/// How the baselines stand to the build, found without measuring.
class Audit {
 public:
  explicit Audit(const Project& project) : project_(&project), expectations_(project.settings) {
    if (std::filesystem::exists(project.settings.database)) {
      history_.emplace(db::Store::open_existing(project.settings.database));
    }
  }

  void check_tests(const runner::Listed& listed) {
    Descriptions descriptions(*listed.target, project_->settings);
    for (const CaseSpec& spec : listed.cases) {
      if (!spec.problem.empty()) {
        records_.rows.push_back({"error", spec.name, "", "", spec.problem});
        continue;
      }
      const protocol::Description test = descriptions.of(spec);
      try {
        check_test(test);
      } catch (const Error& error) {
        records_.rows.push_back({"error", spec.name, "", "", error.what()});
      }
    }
  }

  /// Baselines and project limits that belong to no test.
  void check_leftovers(const std::vector<runner::Listed>& all) {
    const baseline::ProjectFile& project = expectations_.project();
    const std::set<std::string>& names = suite_.names = names_of(all);
    for (const auto& orphan : baseline::find_orphans(expectations_.folder(), project, suite_)) {
      const Finding finding = examine(orphan);
      records_.rows.push_back(
          {finding.state, orphan.case_name, orphan.metric, orphan.machine, finding.detail});
    }
    unused_ = baseline::unused_entries(expectations_.folder(), project, names);
    for (const std::string& entry : unused_) {
      records_.rows.push_back({"unused", entry, "", "", "an entry of driftgate.json"});
    }
  }

  const std::vector<std::string>& unused_entries() const { return unused_; }
  bool saw_other_toolchain() const { return saw_other_toolchain_; }
  const report::Records& records() const { return records_; }

 private:
  void check_test(const protocol::Description& test) {
    suite_.machines.insert(expectations_.count_class(test));
    suite_.choices[test.spec.name] = expectations_.choice_of(test.spec);
    if (const std::string reason = expectations_.project().quarantine_of(test.spec.name);
        !reason.empty()) {
      records_.rows.push_back({"quarantined", test.spec.name, "", "", reason});
      return;
    }
    if (!test.device_absent.empty()) {
      records_.rows.push_back({"skipped", test.spec.name, "", "", test.device_absent});
      return;
    }
    for (const gate::Expectation& expected : expectations_.load(test)) {
      if (!expected.metric->gated()) {
        continue;
      }
      const Finding finding = examine(test, expected);
      records_.rows.push_back(
          {finding.state, test.spec.name, expected.metric->name, expected.machine, finding.detail});
    }
  }

  Finding examine(const baseline::Orphan& orphan) const {
    if (!orphan.problem.empty()) {
      return {"error", orphan.problem};
    }
    return {"orphaned", orphan.metric.empty() ? orphan.file.string()
                                              : suite_.choices.at(orphan.case_name).text()};
  }

  Finding examine(const protocol::Description& test, const gate::Expectation& expected) {
    const auto last = history_ ? history::latest(*history_, test.spec.name, expected.metric->name,
                                                 expected.machine)
                               : std::nullopt;
    if (!expected.baseline) {
      // Only a run can tell that a metric cannot be measured here.
      const bool excused = last && !last->value && last->verdict == name_of(Verdict::NotGated);
      return {expected.lenient || excused ? "not-gated" : "missing"};
    }
    if (const Toolchain toolchain = runner::toolchain_of(test);
        expected.baseline_toolchain != toolchain) {
      saw_other_toolchain_ = true;
      return {"stale", report::toolchain_change(expected.baseline_toolchain, toolchain)};
    }
    if (expected.baseline->has_former_method()) {
      return {"stale", fmt::format("it was counted by '{}', a method that driftgate no longer has",
                                   expected.baseline->method)};
    }
    const double value = expected.baseline->value();
    if (last && last->value && last->baseline == value &&
        (last->verdict == name_of(Verdict::Stale) || last->verdict == name_of(Verdict::Improved))) {
      return {"stale", "the last run measured " +
                           report::change(value, *last->value, expected.metric->unit)};
    }
    if (const Limit& limit = expected.limits.threshold; gate::is_loose(*expected.baseline, limit)) {
      return {"loose", fmt::format("its threshold, {}, is far beyond its baseline's noise",
                                   report::limit(limit, expected.metric->unit))};
    }
    return {"ok"};
  }

  const Project* project_;
  runner::Expectations expectations_;
  std::optional<db::Store> history_;
  baseline::Suite suite_;
  std::vector<std::string> unused_;
  bool saw_other_toolchain_ = false;
  report::Records records_{{"state", "case_name", "metric", "machine", "detail"}};
};

}  // namespace

int status(const CommonOptions& common, const StatusOptions& options) {
  const Project project = open_project(common);
  runner::MachineLock lock(project.settings.lock_folder);
  lock.hold(runner::MachineLock::Mode::Shared);
  const auto tests =
      select(runner::list_cases(project.manifest, project.settings, lock), options.selection);
  Audit audit(project);
  for (const runner::Listed& listed : tests) {
    audit.check_tests(listed);
  }
  const bool behind =
      runner::is_behind(project.manifest, runner::current_revision(project.manifest.source));
  if (behind) {
    fmt::print(stderr, "warning: {}\n", report::kBehind);
  } else if (options.selection.everything()) {
    audit.check_leftovers(tests);
  }
  lock.hold(runner::MachineLock::Mode::Free);

  report::Records problems{audit.records().columns};
  std::map<std::string, std::size_t> counts;
  for (const auto& row : audit.records().rows) {
    ++counts[row[0]];
    if (row[0] != "ok" && row[0] != "not-gated" && row[0] != "skipped") {
      problems.rows.push_back(row);
    }
  }
  if (common.json) {
    fmt::print("{}", audit.records().json());
  } else {
    std::vector<std::string> totals;
    totals.reserve(counts.size());
    for (const auto& [state, count] : counts) {
      totals.push_back(fmt::format("{} {}", count, state));
    }
    fmt::print("{}Baselines: {}.\n", problems.text(), fmt::join(totals, ", "));
    if (counts.contains("missing") || counts.contains("stale")) {
      fmt::print("To record them:\n  {}{}\n", refresh_command(project),
                 audit.saw_other_toolchain() ? " --replace-toolchain" : "");
    }
    fmt::print("{}", report::unused_entries_text(audit.unused_entries()));
    if (counts.contains("orphaned")) {
      fmt::print("To remove the orphaned baselines:\n  {}\n", prune_command(project, {}));
    }
  }
  if (counts.contains("error")) {
    return kErrorStatus;
  }
  return options.check && (behind || problems.rows.size() > counts["quarantined"] + counts["loose"])
             ? kFailedStatus
             : 0;
}

}  // namespace driftgate::cli
