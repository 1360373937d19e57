#include <fmt/format.h>

#include "cli/measuring_commands.h"
#include "cli/project.h"
#include "cli/selection.h"
#include "core/error.h"
#include "gate/calibration.h"
#include "report/calibration.h"
#include "report/progress.h"
#include "runner/expectations.h"
#include "runner/sampling.h"

namespace driftgate::cli {
namespace {

/// One test, timed in pairs with its own executable.
class Calibrator {
 public:
  Calibrator(const runner::Target& target, const runner::Settings& settings,
             runner::MachineLock& lock, ActivityObserver observer)
      : launcher_(target, settings), lock_(&lock), observer_(std::move(observer)) {
    itself_.target = target;
    itself_.pairing.with = "itself";
    itself_.home = settings.build;
  }

  std::vector<report::CalibrationRow> run(const std::string& case_name, std::size_t processes) {
    lock_->hold(runner::MachineLock::Mode::Shared);
    const auto test = launcher_.describe_measurable(case_name);
    if (!test.device_absent.empty()) {
      return {};
    }
    const Descriptor gpu = lock_->take_gpu(test.gpu_id);
    auto times = runner::Expectations(launcher_.settings()).outline(test);
    std::erase_if(times, [](const auto& one) { return one.metric->kind != MetricKind::Time; });
    runner::Sampling sampling(launcher_, test.spec, *lock_, false, {.partner = &itself_},
                              observer_);
    sampling.expect(times);
    sampling.gather(processes);

    std::vector<report::CalibrationRow> rows;
    for (const gate::Expectation& expected : times) {
      const gate::Evidence& evidence = sampling.book().all().at(expected.metric->name);
      if (!evidence.measurement || !evidence.open()) {
        throw Error(evidence.failure + evidence.disturbed + evidence.unavailable);
      }
      const Measurement& recording = *evidence.measurement;
      const auto add = [&](bool paired) -> report::CalibrationRow& {
        return rows.emplace_back(report::CalibrationRow{
            case_name, recording.metric, paired, recording.value(), expected.limits.threshold,
            gate::calibrate(recording, expected.limits, paired)});
      };
      add(false);
      if (!recording.ratios.empty()) {
        report::CalibrationRow& row = add(true);
        if (recording.metric == "time") {
          row.planted = 2 * row.calibration.visible.value_or(1);
          row.planted_verdict = gate_planted(test.spec, expected, row.planted);
        }
      }
    }
    return rows;
  }

 private:
  /// Gates the test for real, with a body that is made slower.
  Verdict gate_planted(const CaseSpec& spec, const gate::Expectation& expected, double slowdown) {
    runner::Sampling sampling(launcher_, spec, *lock_, false,
                              {.partner = &itself_, .planted = slowdown}, observer_);
    sampling.expect({expected});
    sampling.run();
    return sampling.outcomes().at(0).verdict;
  }

  runner::Launcher launcher_;
  runner::Partner itself_;
  runner::MachineLock* lock_;
  ActivityObserver observer_;
};

}  // namespace

int calibrate(const CommonOptions& common, const CalibrateOptions& options) {
  const Project project = open_project(common);
  runner::MachineLock lock(project.settings.lock_folder);
  const auto tests =
      select(runner::list_cases(project.manifest, project.settings, lock), options.selection);
  std::vector<report::CalibrationRow> rows;
  std::string errors;
  {
    report::Progress progress({.style = report::progress_style(common.json),
                               .steps = count_tests(tests),
                               .logs_every_step = true});
    for (const runner::Listed& listed : tests) {
      Calibrator calibrator(*listed.target, project.settings, lock, progress.observer());
      for (const CaseSpec& spec : listed.cases) {
        progress.start(spec.name);
        try {
          std::ranges::move(calibrator.run(spec.name, options.processes), std::back_inserter(rows));
        } catch (const Error& error) {
          errors += fmt::format("{}: error: {}\n", spec.name, error.what());
        }
      }
    }
  }
  if (rows.empty() && errors.empty()) {
    throw Error("none of these tests can be timed here with the selected metrics");
  }
  fmt::print("{}", common.json ? report::calibration_json(rows) : report::calibration_text(rows));
  fmt::print(stderr, "{}", errors);
  return errors.empty() ? 0 : kErrorStatus;
}

}  // namespace driftgate::cli
