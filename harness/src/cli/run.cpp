#include <fmt/format.h>

#include "cli/advice.h"
#include "cli/exit_status.h"
#include "cli/gate_commands.h"
#include "cli/selection.h"
#include "cli/suite.h"
#include "cli/summary.h"
#include "core/error.h"
#include "report/outcome.h"
#include "report/records.h"
#include "report/side_by_side.h"
#include "runner/ctest_run.h"
#include "runner/git.h"

namespace driftgate::cli {
namespace {

void keep_only(const std::filesystem::path& worker, runner::Manifest& manifest) {
  std::erase_if(manifest.targets, [&](const runner::Target& target) {
    std::error_code missing;
    return target.executable != worker &&
           !std::filesystem::equivalent(target.executable, worker, missing);
  });
  if (manifest.targets.empty()) {
    throw Error(fmt::format("{} is no case executable of {}; run it where it was built",
                            worker.string(), manifest.build.string()));
  }
}

/// CTest names one test that discovery has found, so nothing need be listed again.
std::vector<runner::Listed> named_by_ctest(const runner::Target& target,
                                           const Selection& selection) {
  runner::Listed listed;
  listed.target = &target;
  listed.cases.emplace_back().name = selection.names.at(0);
  return {listed};
}

void leave_note(const CaseOutcome& outcome, const Project& project) {
  try {
    runner::CTestRun(project.settings.build, project.settings.ctest)
        .leave(note_of(outcome, project));
  } catch (const std::exception& error) {
    fmt::print(stderr, "warning: the summary will lack this test: {}\n", error.what());
  }
}

void print_names(std::span<const runner::Listed> tests, bool json) {
  report::Records records{{"case_name", "target", "device", "location"}};
  std::string names;
  for (const runner::Listed& listed : tests) {
    for (const CaseSpec& spec : listed.cases) {
      records.rows.push_back({spec.name, listed.target->name, spec.device, spec.location});
      names += spec.name + "\n";
    }
  }
  fmt::print("{}", json ? records.json() : names);
}

/// Does for `run` what the cleanup fixture does for ctest. Returns a status to combine.
int close_run(const Project& project, std::vector<TestNote> notes,
              const std::set<std::string>* all_tests, bool json) {
  if (notes.size() == 1 && all_tests == nullptr) {
    return report::kSkipStatus;
  }
  const report::Summary summary = sum_up(
      project, std::move(notes), runner::current_revision(project.manifest.source), all_tests);
  const bool fails = !summary.failure().empty();
  if (fails || (!json && summary.tests.size() > 1)) {
    fmt::print(json ? stderr : stdout, "\n{}", summary.text());
  }
  return fails ? kFailedStatus : report::kSkipStatus;
}

}  // namespace

int run(const CommonOptions& common, const RunOptions& options) {
  Project project = open_project(common);
  project.settings.ctest = options.ctest ? ::getppid() : 0;
  if (!options.worker.empty()) {
    keep_only(options.worker, project.manifest);
  }
  runner::MachineLock lock(project.settings.lock_folder);
  const auto tests =
      options.ctest
          ? named_by_ctest(project.manifest.targets.at(0), options.selection)
          : select(runner::list_cases(project.manifest, project.settings, lock), options.selection);
  if (options.list) {
    print_names(tests, common.json);
    return 0;
  }

  if (tests.empty()) {
    fmt::print(stderr, "This shard has no tests.\n");
  }
  int status = tests.empty() ? 0 : report::kSkipStatus;
  std::vector<TestNote> notes;
  std::vector<CaseOutcome> for_json;
  std::vector<report::Measured> timed;
  std::string_view separator;
  // CTest keeps what a test prints until it has ended, and has a progress display of its own.
  report::Progress progress(
      {.style = options.ctest ? report::ProgressStyle::None
                              : report::progress_style(common.json, report::Results::AsTheyCome),
       .steps = count_tests(tests)});
  const auto finished = [&](const runner::Target& /*target*/, const CaseSpec& spec,
                            CaseOutcome outcome) {
    status = combined_status(status,
                             exit_status(outcome.verdict, outcome.required, project.settings.ci));
    if (options.ctest) {
      leave_note(outcome, project);
    } else {
      notes.push_back(note_of(outcome, project));
    }
    if (common.json) {
      for_json.push_back(std::move(outcome));
      return;
    }
    progress.make_room();
    fmt::print("{}{}{}{}", std::exchange(separator, "\n"), report::outcome_text(outcome),
               options.ctest ? report::ctest_measurements(outcome) : "", advice(outcome, project));
    static_cast<void>(std::fflush(stdout));
    if (spec.name.contains("threads=")) {
      std::erase_if(outcome.metrics, [](const MetricOutcome& one) { return one.unit != "ns"; });
      timed.push_back({spec, std::move(outcome)});
    }
  };
  run_suite(project, tests, runner::Purpose::Gate, lock, progress, finished);
  progress.make_room();
  if (common.json) {
    fmt::print("{}", report::outcomes_json(for_json));
  } else if (report::shows_scaling(timed)) {
    fmt::print("\n{}", report::side_by_side(timed));
  }
  if (notes.empty()) {
    return status;
  }
  const std::set<std::string> names = names_of(tests);
  const bool whole = options.selection.everything() && options.worker.empty();
  return combined_status(
      status, close_run(project, std::move(notes), whole ? &names : nullptr, common.json));
}

}  // namespace driftgate::cli
