#include "cli/copy_keeper.h"

#include <fmt/format.h>

#include "report/terminal.h"

namespace driftgate::cli {
namespace {

bool is_recorded_time(const MetricOutcome& metric) {
  return metric.verdict == Verdict::Recorded && metric.now && metric.now->kind == MetricKind::Time;
}

}  // namespace

void CopyKeeper::keep(const runner::Target& target, const CaseSpec& spec,
                      const CaseOutcome& outcome) {
  if (std::ranges::none_of(outcome.metrics, is_recorded_time)) {
    return;
  }
  try {
    recipes_[spec.name] = copies_.keep(target, runner::Launcher(target, *settings_).survey(spec));
  } catch (const std::exception& error) {
    report::warn(
        fmt::format("no copy of {} is kept for paired timing: {}", spec.name, error.what()));
  }
}

void CopyKeeper::finish(std::span<const baseline::Change> changes) {
  try {
    for (const auto& [case_name, metric, action] : changes) {
      // Also where the baseline has not moved: a refresh accepts the build as it is.
      const auto& stored = action == baseline::Action::Unchanged ? metric.baseline : metric.now;
      if (stored && is_recorded_time(metric) && action != baseline::Action::Refused &&
          recipes_.contains(case_name)) {
        copies_.assign(recipes_.at(case_name), case_name, metric.machine, *stored);
      }
    }
    copies_.prune();
  } catch (const std::exception& error) {
    report::warn(fmt::format("the copies for paired timing are incomplete: {}", error.what()));
  }
}

}  // namespace driftgate::cli
