#include "report/refresh.h"

#include <fmt/format.h>

#include <algorithm>

#include "cli/baseline_commands.h"
#include "cli/copy_keeper.h"
#include "cli/exit_status.h"
#include "cli/selection.h"
#include "cli/suite.h"
#include "report/progress.h"
#include "runner/interrupt.h"
#include "runner/other_build.h"

namespace driftgate::cli {
namespace {

/// The first time baseline on a CPU model ends the leniency for every other test there.
bool starts_gating_time(const baseline::Update& update, const std::vector<std::string>& machines) {
  return std::ranges::any_of(update.changes(), [&](const baseline::Change& change) {
    return change.metric.metric == "time" &&
           std::ranges::count(machines, change.metric.machine) == 0;
  });
}

}  // namespace

int refresh(const CommonOptions& common, const RefreshOptions& options) {
  Project project = open_project(common);
  project.settings.allow_busy = options.allow_busy;
  runner::MachineLock lock(project.settings.lock_folder);
  const auto tests =
      select(runner::list_cases(project.manifest, project.settings, lock), options.selection);
  const baseline::Folder folder(project.settings.baselines);
  const auto machines = folder.machines();

  baseline::Update update(
      folder, {.replace_toolchain = options.replace_toolchain, .rewrite = options.rewrite});
  CopyKeeper copies(project.settings);
  std::vector<CaseOutcome> unrecorded;
  int status = 0;
  {
    report::Progress progress(count_tests(tests));
    const auto finished = [&](const runner::Target& target, const CaseSpec& spec,
                              CaseOutcome outcome) {
      const bool disturbed = outcome.verdict == Verdict::Inconclusive;
      status = combined_status(status, disturbed
                                           ? kFailedStatus
                                           : exit_status(outcome.verdict, outcome.required, false));
      if (outcome.verdict == Verdict::Recorded) {
        update.adopt(outcome);
        copies.keep(target, spec, outcome);
      } else {
        unrecorded.push_back(std::move(outcome));
      }
    };
    run_suite(project, tests,
              options.new_machine ? runner::Purpose::RefreshNewMachine : runner::Purpose::Refresh,
              lock, {[&](const CaseSpec& spec) { progress.start(spec.name); }, finished});
  }
  runner::check_interrupt();
  // Alone, so that two refreshes cannot each write a file without the other's metrics.
  lock.hold(runner::MachineLock::Mode::Alone);
  const report::RefreshReport report{update.changes(), unrecorded, update.write(),
                                     project.settings.baselines};
  copies.finish(update.changes());
  runner::note_baselines(project.settings);
  lock.hold(runner::MachineLock::Mode::Free);

  fmt::print("{}", common.json ? report::refresh_json(report) : report::refresh_text(report));
  if (!common.json && !options.selection.everything() && starts_gating_time(update, machines)) {
    fmt::print("Time is now gated on this CPU model, so the other tests need baselines too.\n");
  }
  const bool refused = std::ranges::count(update.changes(), baseline::Action::Refused,
                                          &baseline::Change::action) != 0;
  return refused ? combined_status(status, kFailedStatus) : status;
}

}  // namespace driftgate::cli
