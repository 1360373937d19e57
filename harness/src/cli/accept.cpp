#include <fmt/format.h>

#include <algorithm>

#include "baseline/adoption.h"
#include "cli/baseline_commands.h"
#include "cli/databases.h"
#include "cli/newest_runs.h"
#include "core/error.h"
#include "gate/limits.h"
#include "report/refresh.h"
#include "runner/git.h"
#include "runner/interrupt.h"

namespace driftgate::cli {
namespace {

using Measured = std::set<std::pair<std::string, std::string>>;  ///< Tests and machine classes.

Verdict verdict_named(const std::string& name) {
  for (int index = 0; index <= static_cast<int>(Verdict::NotGated); ++index) {
    if (name_of(static_cast<Verdict>(index)) == name) {
      return static_cast<Verdict>(index);
    }
  }
  throw Error(fmt::format("'{}' is no verdict", name));
}

/// A database comes from another machine, so nothing in it is trusted to be well formed.
MetricOutcome outcome_of(const db::StoredMetric& stored, const std::string& case_name,
                         const baseline::Folder& folder) {
  const Metric& metric = metric_named(stored.metric);
  MetricOutcome out;
  out.metric = stored.metric;
  out.unit = metric.unit;
  out.machine = stored.machine;
  out.verdict = verdict_named(stored.verdict);
  out.now = stored.measurement();
  if (!baseline::is_class_name(stored.machine)) {
    throw Error(fmt::format("'{}' is no machine class", stored.machine));
  }
  if (!metric.gated() ||
      (out.now && (out.now->unit != metric.unit || out.now->kind != metric.kind))) {
    throw Error(fmt::format("its record of {} is not one that a baseline can hold", metric.name));
  }
  out.threshold =
      stored.threshold ? Limit{*stored.threshold} : gate::limits_for(metric, {}, {}).threshold;
  if (const auto file = folder.load(stored.machine, case_name);
      file && file->metrics.contains(stored.metric)) {
    out.baseline = file->metrics.at(stored.metric);
    out.baseline_toolchain = file->toolchain;
  }
  return out;
}

CaseOutcome outcome_of(const db::StoredRun& run, const Project& project) {
  CaseOutcome out;
  out.case_name = run.case_name;
  out.verdict = verdict_named(run.verdict);
  out.toolchain = run.toolchain;
  if (out.verdict != Verdict::Recorded && !invites_refresh(out.verdict)) {
    return out;
  }
  for (const db::StoredMetric& metric : run.metrics) {
    if (metric.verdict != name_of(Verdict::NotGated) &&
        project.settings.metrics.selects(metric.metric)) {
      out.metrics.push_back(
          outcome_of(metric, run.case_name, baseline::Folder(project.settings.baselines)));
    }
  }
  return out;
}

std::string default_reason(const Revision& revision, const Project& project) {
  if (!revision.commit) {
    return "accepted from stored results";
  }
  const std::string subject = runner::Git(project.manifest.source)
                                  .line({"log", "-1", "--no-show-signature", "--format=: %s",
                                         "--end-of-options", *revision.commit, "--"});
  return fmt::format("accepted from the results of {}{:.12}{}",
                     revision.dirty ? "uncommitted changes to " : "", *revision.commit, subject);
}

/// The other classes that have a baseline of a changed test, and no usable run of it.
std::map<std::string, std::set<std::string>> left_behind(const baseline::Update& update,
                                                         const baseline::Folder& folder,
                                                         const Measured& measured) {
  std::set<std::string> changed;
  for (const baseline::Change& change : update.changes()) {
    if (change.action != baseline::Action::Unchanged &&
        change.action != baseline::Action::Refused) {
      changed.insert(change.case_name);
    }
  }
  std::map<std::string, std::set<std::string>> behind;
  for (const std::string& machine : folder.machines()) {
    for (const std::string& name : changed) {
      if (!measured.contains({name, machine}) &&
          std::filesystem::exists(folder.path_of(machine, name))) {
        behind[machine].insert(name);
      }
    }
  }
  return behind;
}

std::vector<db::StoredRun> runs_to_consider(const Project& project, const AcceptOptions& options,
                                            report::AcceptReport& report) {
  const Revision checkout = runner::current_revision(project.manifest.source);
  if (checkout.code.empty()) {
    throw Error(fmt::format("cannot tell which code {} holds; run this in a git checkout",
                            project.manifest.source.string()));
  }
  const Selector selector(options.selection);
  NewestRuns newest(checkout.code, selector);
  for (const auto& database : databases_named(options.databases, project)) {
    if (std::string why = newest.add(database); !why.empty()) {
      why += checkout.dirty
                 ? "; this checkout has uncommitted changes, which `git stash` sets aside"
                 : "";
      report.refusals.emplace_back(database.string(), std::move(why));
    }
  }
  std::vector<db::StoredRun> runs = newest.take();
  if (runs.empty() && !report.refusals.empty()) {
    return runs;
  }
  for (const std::string& name : options.selection.names) {
    if (!std::ranges::binary_search(runs, name, {}, &db::StoredRun::case_name)) {
      throw Error(fmt::format("these results have no run of '{}' with this code", name));
    }
  }
  if (runs.empty()) {
    throw Error("no test in these results matches the selection");
  }
  return runs;
}

}  // namespace

int accept(const CommonOptions& common, const AcceptOptions& options) {
  const Project project = open_project_or_folder(common);
  const baseline::Folder folder(project.settings.baselines);
  report::AcceptReport report;
  std::vector<db::StoredRun> runs = runs_to_consider(project, options, report);
  const auto had_baseline = [](const db::StoredRun& run) {
    return std::ranges::any_of(run.metrics,
                               [](const auto& metric) { return metric.baseline.has_value(); });
  };
  if (common.baselines.empty() && folder.root() == project.manifest.source / kUsualBaselines &&
      !std::filesystem::exists(folder.root()) && std::ranges::any_of(runs, had_baseline)) {
    throw Error(fmt::format(
        "these runs had baselines, and there is no {}; run this in the project's source "
        "folder, or give --baselines",
        folder.root().string()));
  }
  report.reason = !options.reason.empty() || runs.empty()
                      ? options.reason
                      : default_reason(runs.front().revision, project);

  runner::MachineLock lock(project.settings.lock_folder);
  lock.hold(runner::MachineLock::Mode::Alone);  // As in a refresh.
  baseline::Update update(
      folder, {.replace_toolchain = options.replace_toolchain, .reason = report.reason});
  Measured measured;
  for (db::StoredRun& stored : runs) {
    const db::StoredRun run = std::move(stored);
    CaseOutcome outcome;
    try {
      outcome = outcome_of(run, project);
    } catch (const Error& error) {
      throw Error(
          fmt::format("nothing was accepted, because of '{}': {}", run.case_name, error.what()));
    }
    baseline::Adoption adoption = baseline::adoption_from(outcome);
    if (!adoption.refusal.empty()) {
      report.refusals.emplace_back(run.case_name, std::move(adoption.refusal));
      continue;
    }
    outcome.metrics = std::move(adoption.metrics);
    update.adopt(outcome);
    for (const db::StoredMetric& metric : run.metrics) {
      if (metric.value && metric.verdict != name_of(Verdict::Inconclusive)) {
        measured.emplace(run.case_name, metric.machine);
      }
    }
  }
  runner::check_interrupt();
  report.update = {update.changes(),
                   {},
                   update.write(),
                   project.settings.baselines,
                   update.starts_gating_time()};
  report.left_behind = left_behind(update, folder, measured);
  lock.hold(runner::MachineLock::Mode::Free);

  fmt::print("{}", common.json ? report::accept_json(report) : report::accept_text(report));
  return update.refuses_any() || !report.refusals.empty() ? kFailedStatus : 0;
}

}  // namespace driftgate::cli
