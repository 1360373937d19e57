#include "baseline/update.h"

#include <algorithm>

#include "gate/compare.h"

namespace driftgate::baseline {

Action Update::action_for(const MetricOutcome& metric, const Toolchain& toolchain) const {
  if (!metric.baseline) {
    return Action::Added;
  }
  const Action change = metric.now ? Action::Replaced : Action::Removed;
  const bool foreign = metric.baseline_toolchain != toolchain;
  if (foreign && options_.replace_toolchain) {
    return change;
  }
  const Limit threshold = metric.threshold.value_or(Limit{});
  const bool forced = (options_.rewrite || invites_refresh(metric.verdict)) &&
                      metric.baseline->kind == MetricKind::Time && metric.now &&
                      (options_.rewrite || metric.now->samples != metric.baseline->samples);
  if (metric.now && !forced &&
      !gate::has_moved(*metric.baseline, *metric.now, {threshold, threshold})) {
    return Action::Unchanged;
  }
  return foreign ? Action::Refused : change;
}

void Update::adopt(const CaseOutcome& outcome) {
  for (const MetricOutcome& metric : outcome.metrics) {
    if (metric.verdict != Verdict::Recorded && !invites_refresh(metric.verdict)) {
      continue;
    }
    const Action action = action_for(metric, outcome.toolchain);
    changes_.push_back({outcome.case_name, metric, action});
    if (action == Action::Unchanged || action == Action::Refused) {
      continue;
    }
    Edit& edit = pending_[{metric.machine, outcome.case_name}];
    edit.file.case_name = outcome.case_name;
    edit.file.toolchain = outcome.toolchain;
    edit.file.accepts_slowdown |= action == Action::Added && metric.verdict == Verdict::Regressed;
    edit.file.reason = options_.reason;
    if (metric.now) {
      edit.file.metrics[metric.metric] = *metric.now;
    } else {
      edit.removed.push_back(metric.metric);
    }
  }
}

bool Update::starts_gating_time() const {
  return std::ranges::any_of(changes_, [&](const Change& change) {
    return change.metric.metric == "time" &&
           !std::ranges::binary_search(machines_, change.metric.machine);
  });
}

bool Update::refuses_any() const {
  return std::ranges::count(changes_, Action::Refused, &Change::action) != 0;
}

std::size_t Update::write() const {
  std::vector<std::pair<std::string, Baseline>> files;
  for (const auto& [key, edit] : pending_) {
    Baseline file = edit.file;
    if (auto stored = folder_.load(key.first, key.second)) {
      file.metrics.merge(stored->metrics);  // Keeps the metrics that this refresh left alone.
      file.former_names = stored->former_names;
      if (!options_.replace_toolchain) {
        file.toolchain = stored->toolchain;
      }
    }
    for (const std::string& metric : edit.removed) {
      file.metrics.erase(metric);
    }
    files.emplace_back(key.first, std::move(file));
  }
  folder_.save(files);
  return pending_.size();
}

}  // namespace driftgate::baseline
