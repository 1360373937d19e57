#include <fmt/format.h>

#include <algorithm>

#include "cli/exit_status.h"
#include "cli/measuring_commands.h"
#include "cli/project.h"
#include "cli/selection.h"
#include "report/format.h"
#include "report/observer.h"
#include "report/outcome.h"
#include "report/parts.h"
#include "report/progress.h"
#include "report/side_by_side.h"

namespace driftgate::cli {
namespace {

/// As in the tools whose flags these are.
constexpr int kUsualIterations = 10;

std::string text_of(const std::vector<report::Measured>& tests, bool observer_lines) {
  std::string out = report::side_by_side(tests);
  for (const auto& [spec, outcome] : tests) {
    std::string more = report::details_text(outcome.details);
    for (const MetricOutcome& metric : outcome.metrics) {
      more += metric.note.empty() ? "" : report::indented(metric.metric + ": " + metric.note, "  ");
      if (metric.metric == "instructions" && metric.now && metric.now->value() == 0) {
        more += "  The compiler has removed all of it. Pass its result to driftgate::keep.\n";
      }
    }
    if (outcome.verdict != Verdict::Recorded) {
      out += (out.empty() ? "" : "\n") + report::outcome_text(outcome);
    } else if (!more.empty()) {
      out += (tests.size() == 1 ? "" : "\n" + spec.name + ":\n") + more;
    }
    out += observer_lines ? report::observer_lines(outcome.details) : "";
  }
  return out;
}

std::string json_of(std::vector<report::Measured> tests) {
  std::vector<CaseOutcome> outcomes(tests.size());
  std::ranges::transform(tests, outcomes.begin(),
                         [](auto& test) { return std::move(test.outcome); });
  return report::outcomes_json(outcomes);
}

}  // namespace

int measure(const CommonOptions& common, const MeasureOptions& options) {
  const Project project = open_project(common);
  runner::MachineLock lock(project.settings.lock_folder);
  runner::MeasurePlan plan = options.plan;
  const protocol::Schedule& given = plan.schedule;
  if (given.iterations == 0 &&
      (options.observer_lines || given.warm_up != 0 ||
       given.sleep_before + given.sleep_between + plan.sleep_before_operators > 0)) {
    plan.schedule.iterations = kUsualIterations;
  }
  std::vector<report::Measured> tests;
  int status = report::kSkipStatus;
  const auto selected =
      select(runner::list_cases(project.manifest, project.settings, lock), options.selection);
  report::Progress progress(
      {.style = report::progress_style(common.json), .steps = count_tests(selected)});
  for (const runner::Listed& listed : selected) {
    runner::Launcher launcher(*listed.target, project.settings);
    for (const CaseSpec& spec : listed.cases) {
      progress.start(spec.name);
      tests.push_back(
          {spec, runner::measure_ungated(launcher, lock, spec, plan, progress.observer())});
      const bool required = project.settings.required.contains(spec.device);
      status = combined_status(status, exit_status(tests.back().outcome.verdict, required, false));
    }
  }
  progress.make_room();
  fmt::print("{}",
             common.json ? json_of(std::move(tests)) : text_of(tests, options.observer_lines));
  return status;
}

}  // namespace driftgate::cli
