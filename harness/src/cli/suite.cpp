#include "cli/suite.h"

#include <fmt/format.h>

#include "db/store.h"
#include "report/summary.h"
#include "report/terminal.h"
#include "runner/built_from.h"
#include "runner/ctest_run.h"
#include "runner/git.h"

namespace driftgate::cli {
namespace {

class Recorder {
 public:
  Recorder(const Project& project, runner::Purpose purpose)
      : project_(&project), purpose_(purpose == runner::Purpose::Gate ? "gate" : "refresh") {}

  void store(CaseOutcome& outcome, const runner::Target& target,
             std::span<const std::string> libraries) {
    const auto& [manifest, settings] = *project_;
    try {
      if (!store_) {
        checkout_ =
            settings.ctest == 0
                ? runner::current_revision(manifest.source)
                : runner::CTestRun(settings.build, settings.ctest).checkout(manifest.source);
        if (settings.ctest == 0 && runner::is_behind(manifest, checkout_)) {
          report::warn(report::kBehind);
        }
        store_.emplace(db::Store::open_or_create(settings.database));
      }
      store_->add(outcome, purpose_,
                  runner::credited_revision(manifest, target, checkout_, libraries));
    } catch (const std::exception& error) {
      outcome.unstored = error.what();
      report::warn(
          fmt::format("this run of {} is not in the history: {}", outcome.case_name, error.what()));
    }
  }

 private:
  const Project* project_;
  std::string_view purpose_;
  Revision checkout_;
  std::optional<db::Store> store_;
};

}  // namespace

void run_suite(const Project& project, std::span<const runner::Listed> tests,
               runner::Purpose purpose, runner::MachineLock& lock, report::Progress& progress,
               const TestFinished& finished) {
  const runner::Expectations expectations(project.settings);
  Recorder recorder(project, purpose);
  for (const runner::Listed& listed : tests) {
    runner::CaseRunner runner(*listed.target, project.settings, expectations, lock,
                              progress.observer());
    for (const CaseSpec& spec : listed.cases) {
      progress.start(spec.name);
      CaseOutcome outcome;
      if (spec.problem.empty()) {
        outcome = runner.run(spec.name, purpose);
      } else {
        outcome.case_name = spec.name;
        outcome.reason = spec.problem;
      }
      if (const int ctest = project.settings.ctest; ctest != 0) {
        runner::CTestRun(project.settings.build, ctest).uphold_regression(outcome);
      }
      const bool left_alone =
          purpose != runner::Purpose::Gate && outcome.verdict == Verdict::Skipped;
      if (const std::string reason = expectations.project().quarantine_of(spec.name);
          !reason.empty() && outcome.verdict != Verdict::Recorded) {
        gate::quarantine(outcome, reason);
      }
      if (outcome.measurable && !left_alone) {
        recorder.store(outcome, *listed.target, runner.libraries());
      }
      finished(*listed.target, spec, std::move(outcome));
    }
  }
}

}  // namespace driftgate::cli
