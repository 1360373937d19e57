#include "cli/summary.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>

#include "baseline/orphans.h"
#include "cli/advice.h"
#include "cli/exit_status.h"
#include "cli/gate_commands.h"
#include "core/json.h"
#include "core/text.h"
#include "gate/rules.h"
#include "report/format.h"
#include "report/step_summary.h"
#include "report/summary.h"
#include "runner/built_from.h"
#include "runner/ctest_run.h"

namespace driftgate::cli {
namespace {

std::string first_line(const std::string& text) { return text.substr(0, text.find('\n')); }

std::string detail_of(const CaseOutcome& outcome) {
  if (!outcome.quarantine.empty()) {
    return first_line(outcome.reason.substr(outcome.reason.find(gate::kWouldBe)));
  }
  std::vector<std::string> parts;
  for (const MetricOutcome& metric : outcome.metrics) {
    const bool moved = invites_refresh(metric.verdict) && metric.verdict != Verdict::NoBaseline;
    const std::string change = moved ? report::change(metric) : "";
    if (metric.verdict == outcome.verdict && metric.verdict != Verdict::Pass) {
      parts.emplace_back(
          trim(metric.metric + " " + (change.empty() ? first_line(metric.note) : change)));
    }
  }
  return outcome.reason.empty() ? fmt::to_string(fmt::join(parts, ", "))
                                : first_line(outcome.reason);
}

/// Such a filter may happen to let all the remaining tests through.
bool filters_by_name(int ctest) {
  return std::ranges::any_of(
      split(read_file(fmt::format("/proc/{}/cmdline", ctest)), '\0'), [](const std::string& word) {
        return std::ranges::any_of(
            std::array{"-R", "-E", "-I", "--tests-", "--exclude-", "--rerun-failed"},
            [&](const char* flag) { return word.starts_with(flag); });
      });
}

void find_leftovers(const Project& project, const std::set<std::string>& tests,
                    report::Summary& summary) {
  baseline::Suite suite{tests, {}};
  for (const TestNote& test : summary.tests) {
    suite.machines.insert(test.machines.begin(), test.machines.end());
  }
  const baseline::Folder folder(project.settings.baselines);
  const baseline::ProjectFile file = baseline::read_project_file(folder.root());
  std::set<std::string> names;
  for (const baseline::Orphan& orphan : baseline::find_orphans(folder, file, suite)) {
    ++summary.vanished[orphan.problem.empty() ? orphan.case_name : orphan.problem];
    if (orphan.problem.empty()) {
      names.insert(orphan.case_name);
    }
  }
  summary.prune_command = prune_command(project, names);
  summary.unused_entries = baseline::unused_entries(folder, file, tests);
}

report::Summary summary_of(const Project& project, const runner::CTestRun& run,
                           std::vector<TestNote> notes) {
  const std::filesystem::path file = names_file(project.manifest);
  const auto tests = std::filesystem::exists(file) ? read_json(file).get<std::set<std::string>>()
                                                   : std::set<std::string>();
  const bool whole =
      !tests.empty() && notes.size() >= tests.size() && !filters_by_name(::getppid());
  report::Summary summary = sum_up(project, std::move(notes), run.checkout(project.manifest.source),
                                   whole ? &tests : nullptr);
  summary.tests_in_build = tests.size();
  return summary;
}

/// CTest hides what a passing test prints. The hook in CTestCustom.cmake, if this run has it, shows
/// a file after the last test.
void show(const report::Summary& summary, const CommonOptions& common, int ctest) {
  const char* hooked = std::getenv("DRIFTGATE_SUMMARY_HOOK");
  if (hooked == nullptr || common.build != hooked) {
    fmt::print("{}", summary.text());
    return;
  }
  write_file(fmt::format("{}/driftgate-files/summary-{}.txt", hooked, ctest),
             "\n" + summary.text());
  fmt::print("{}", summary.failure());
}

}  // namespace

std::filesystem::path names_file(const runner::Manifest& manifest) {
  return manifest.scratch() / "names.json";
}

TestNote note_of(const CaseOutcome& outcome, const Project& project) {
  TestNote note;
  note.case_name = outcome.case_name;
  note.verdict = outcome.verdict;
  const int status = exit_status(outcome.verdict, outcome.required, project.settings.ci);
  note.failed = status == kFailedStatus || status == kErrorStatus;
  note.detail = detail_of(outcome);
  note.quarantine = outcome.quarantine;
  note.unstored = outcome.unstored;
  // A gain over another build, with no baseline to lower, leaves nothing to accept.
  bool has_baseline = outcome.verdict != Verdict::Improved;
  for (const MetricOutcome& metric : outcome.metrics) {
    note.machines.insert(metric.machine);
    has_baseline = has_baseline || (metric.verdict == Verdict::Improved && metric.baseline);
    if (metric.verdict == Verdict::NotGated && metric.threshold) {
      note.not_gated[metric.metric] = first_line(metric.note);
    }
  }
  note.remedy = has_baseline ? remedy(outcome, project) : "";
  return note;
}

report::Summary sum_up(const Project& project, std::vector<TestNote> notes,
                       const Revision& checkout, const std::set<std::string>* all_tests) {
  report::Summary summary;
  summary.tests = std::move(notes);
  summary.ci = project.settings.ci;
  summary.behind = runner::is_behind(project.manifest, checkout);
  summary.refresh_command = refresh_command(project);
  // A CI job has just built. Elsewhere, baselines of new tests may have been pulled since.
  if (all_tests != nullptr && (summary.ci || !summary.behind)) {
    find_leftovers(project, *all_tests, summary);
  }
  const std::string accept = accept_command(project);
  bool foreign = false;
  for (const TestNote& test : summary.tests) {
    if (test.remedy.starts_with(accept)) {
      foreign = foreign || test.remedy.ends_with(" --replace-toolchain");
      summary.accept_command = accept + (foreign ? " --replace-toolchain" : "");
      summary.before_accepting = kBeforeAccepting;
    }
  }
  return summary;
}

int finish(const CommonOptions& common) {
  const int ctest = ::getppid();
  const runner::CTestRun run(find_build(common).value_or("."), ctest);
  run.check_room();
  std::string failure = run.failure();
  if (std::vector<TestNote> notes = run.notes(); notes.empty()) {
    fmt::print("{}", failure);
  } else {
    const report::Summary summary = summary_of(open_project(common), run, std::move(notes));
    failure = summary.failure();
    show(summary, common, ctest);
    try {
      report::append_step_summary(summary.markdown());
    } catch (const std::exception& error) {
      fmt::print(stderr, "warning: {}\n", error.what());
    }
  }
  run.end(failure);
  return failure.empty() ? 0 : kFailedStatus;
}

}  // namespace driftgate::cli
