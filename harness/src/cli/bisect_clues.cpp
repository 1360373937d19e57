#include "cli/bisect_clues.h"

#include <fmt/format.h>

#include "db/runs.h"
#include "report/format.h"
#include "report/outcome.h"
#include "runner/git.h"

namespace driftgate::cli {
namespace {

/// Of the newest run at a commit, for each class of machine.
std::map<std::string, Toolchain> toolchains_at(const db::Store& store, const std::string& case_name,
                                               const std::string& commit) {
  std::map<std::string, Toolchain> found;
  db::for_each_run(store, {.case_name = case_name, .commit = commit},
                   [&](const db::StoredRun& run) {
                     for (const db::StoredMetric& metric : run.metrics) {
                       found[metric.machine] = run.toolchain;
                     }
                   });
  return found;
}

std::set<std::string> upgrades(const report::Bisection& bisection, const db::Store& store) {
  const std::string& name = bisection.ends.case_name;
  const auto after = toolchains_at(store, name, bisection.steps.at(1).commit);
  std::set<std::string> changes;
  for (const auto& [machine, before] : toolchains_at(store, name, bisection.steps.at(0).commit)) {
    if (after.contains(machine) && after.at(machine) != before) {
      changes.insert(report::toolchain_change(before, after.at(machine)));
    }
  }
  return changes;
}

}  // namespace

std::vector<std::string> clues_for(const report::Bisection& bisection,
                                   const runner::Settings& settings) {
  std::vector<std::string> clues;
  try {
    for (const std::string& change :
         upgrades(bisection, db::Store::open_existing(settings.database))) {
      clues.push_back("In the history, the toolchain changed between the two: " + change);
    }
  } catch (const std::exception&) {
    clues.emplace_back("There is no history to tell whether the toolchain changed.");
  }
  if (runner::current_revision(settings.source).dirty) {
    clues.emplace_back("Your checkout has uncommitted changes, which were not measured.");
  }
  for (const MetricOutcome& metric : bisection.ends.metrics) {
    if (metric.now && metric.baseline && metric.now->exact() && metric.baseline->exact() &&
        metric.now->value() != metric.baseline->value()) {
      clues.push_back(
          fmt::format("{0} changed by {1}, within its limit. To search for that: --metrics {0} "
                      "--threshold exact",
                      metric.metric, report::change(metric)));
    }
  }
  return clues;
}

}  // namespace driftgate::cli
