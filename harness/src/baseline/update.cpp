#include "baseline/update.h"

#include "gate/compare.h"

namespace driftgate::baseline {

Action Update::action_for(const MetricOutcome& metric, const Toolchain& toolchain) const {
  if (!metric.baseline || !metric.now) {
    return Action::Added;
  }
  const bool foreign = metric.baseline_toolchain != toolchain;
  if (foreign && replace_toolchain_) {
    return Action::Replaced;
  }
  const Limit threshold = metric.threshold.value_or(Limit{});
  if (!gate::has_moved(*metric.baseline, *metric.now, {threshold, threshold})) {
    return Action::Unchanged;
  }
  return foreign ? Action::Refused : Action::Replaced;
}

void Update::adopt(const CaseOutcome& outcome) {
  for (const MetricOutcome& metric : outcome.metrics) {
    if (metric.verdict != Verdict::Recorded || !metric.now) {
      continue;
    }
    const Action action = action_for(metric, outcome.toolchain);
    changes_.push_back({outcome.case_name, metric, action});
    if (action == Action::Added || action == Action::Replaced) {
      Baseline& file = pending_[{metric.machine, outcome.case_name}];
      file.case_name = outcome.case_name;
      file.toolchain = outcome.toolchain;
      file.metrics[metric.metric] = *metric.now;
    }
  }
}

std::size_t Update::write() const {
  for (auto [key, file] : pending_) {
    if (auto stored = folder_.load(key.first, key.second)) {
      file.metrics.merge(stored->metrics);  // Keeps the metrics that this refresh left alone.
      if (!replace_toolchain_) {
        file.toolchain = stored->toolchain;
      }
    }
    folder_.save(key.first, file);
  }
  return pending_.size();
}

}  // namespace driftgate::baseline
