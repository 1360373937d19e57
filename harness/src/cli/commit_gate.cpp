#include "cli/commit_gate.h"

#include <fmt/format.h>

#include "baseline/project_file.h"
#include "cli/copy_keeper.h"
#include "cli/selection.h"
#include "core/error.h"
#include "core/json.h"
#include "core/text.h"
#include "gate/limits.h"
#include "report/outcome.h"

namespace driftgate::cli {

namespace fs = std::filesystem;

CommitGate::CommitGate(runner::Settings settings, runner::BuildRecipe recipe, std::string case_name,
                       ActivityObserver observer)
    : tree_(recipe.source, fs::canonical(folder_.path()) / "checkout"),
      settings_(std::move(settings)),
      recipe_(std::move(recipe)),
      case_name_(std::move(case_name)),
      observer_(std::move(observer)) {
  const fs::path limits = baseline::project_file_in(settings_.baselines);
  settings_.baselines = folder_.path() / "baselines";
  settings_.database = folder_.path() / "history.db";
  settings_.against.clear();
  settings_.ci = false;
  // Pairs cancel what a busy machine adds.
  settings_.pairs = settings_.allow_busy = true;
  if (fs::exists(limits)) {
    write_file(baseline::project_file_in(settings_.baselines), dump(read_json(limits)));
  }
}

void CommitGate::set_threshold(const std::string& limit) const {
  const LimitTexts limits{{"*", limit}};
  gate::validate({limits, {}});
  Json file;
  file["cases"][case_name_]["thresholds"] = limits;
  if (const auto metrics = baseline::read_project_file(settings_.baselines).metrics_of(case_name_);
      !metrics.empty()) {
    file["cases"][case_name_]["metrics"] = metrics;
  }
  write_file(baseline::project_file_in(settings_.baselines), dump(file));
}

CaseOutcome CommitGate::measure(const std::string& commit, runner::Purpose purpose) {
  notify(observer_, {.phase = Activity::Phase::Building});
  tree_.check_out(commit);
  const runner::Manifest manifest = runner::build_in(tree_, recipe_);
  settings_.source = fs::weakly_canonical(manifest.source);
  settings_.build = manifest.build;
  settings_.config = manifest.config;
  if (fs::exists(manifest.valgrind)) {
    settings_.valgrind = manifest.valgrind;
  }
  runner::MachineLock lock(settings_.lock_folder);
  Selection selection;
  selection.names = {case_name_};
  const runner::Listed test =
      select(runner::list_cases(manifest, settings_, lock), selection).front();
  const CaseSpec& spec = test.cases.front();
  if (!spec.problem.empty()) {
    throw Error(spec.problem);
  }
  const runner::Expectations expectations(settings_, runner::Selecting::Replaces);
  CaseOutcome outcome = runner::CaseRunner(*test.target, settings_, expectations, lock, observer_)
                            .run(case_name_, purpose);
  if (purpose == runner::Purpose::Refresh) {
    baseline::Update update(expectations.folder(), {});
    CopyKeeper copies(settings_);
    update.adopt(outcome);
    copies.keep(*test.target, spec, outcome);
    if (update.write() == 0) {
      throw Error(std::string(trim(report::outcome_text(outcome))));
    }
    copies.finish(update.changes());
  }
  return outcome;
}

void CommitGate::take_baseline(const std::string& commit) {
  measure(commit, runner::Purpose::Refresh);
}

CaseOutcome CommitGate::judge(const std::string& commit) {
  return measure(commit, runner::Purpose::Gate);
}

}  // namespace driftgate::cli
