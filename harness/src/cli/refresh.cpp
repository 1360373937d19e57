#include "report/refresh.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/baseline_commands.h"
#include "cli/copy_keeper.h"
#include "cli/exit_status.h"
#include "cli/new_machine.h"
#include "cli/selection.h"
#include "cli/suite.h"
#include "report/progress.h"
#include "runner/interrupt.h"
#include "runner/other_build.h"

namespace driftgate::cli {

int refresh(const CommonOptions& common, const RefreshOptions& options) {
  Project project = open_project(common);
  project.settings.allow_busy = options.allow_busy;
  runner::MachineLock lock(project.settings.lock_folder);
  auto tests =
      select(runner::list_cases(project.manifest, project.settings, lock), options.selection);
  std::string heading;
  if (options.new_machine) {
    lock.hold(runner::MachineLock::Mode::Shared);
    NewMachine found = find_new_machine(std::move(tests), project.settings);
    if (found.classes.empty()) {
      fmt::print("{}", common.json ? report::refresh_json({})
                                   : "No class of this machine is new, so nothing was recorded.\n");
      return 0;
    }
    heading =
        fmt::format("Recording the first baselines of {}.\n", fmt::join(found.classes, " and "));
    tests = std::move(found.tests);
  }

  const baseline::Folder folder(project.settings.baselines);
  baseline::Update update(folder, {.replace_toolchain = options.replace_toolchain,
                                   .rewrite = options.rewrite,
                                   .reason = options.reason});
  CopyKeeper copies(project.settings);
  std::vector<CaseOutcome> unrecorded;
  int status = 0;
  {
    report::Progress progress({.style = report::progress_style(common.json),
                               .steps = count_tests(tests),
                               .logs_every_step = true});
    progress.tell(heading);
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
              lock, progress, finished);
  }
  runner::check_interrupt();
  // Alone, so that two refreshes cannot each write a file without the other's metrics.
  lock.hold(runner::MachineLock::Mode::Alone);
  const report::RefreshReport report{
      update.changes(), unrecorded, update.write(), project.settings.baselines,
      !options.selection.everything() && update.starts_gating_time()};
  copies.finish(update.changes());
  runner::note_baselines(project.settings);
  lock.hold(runner::MachineLock::Mode::Free);

  fmt::print("{}", common.json ? report::refresh_json(report) : report::refresh_text(report));
  return update.refuses_any() ? combined_status(status, kFailedStatus) : status;
}

}  // namespace driftgate::cli
