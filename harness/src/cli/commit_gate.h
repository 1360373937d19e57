#pragma once

#include <string>

#include "core/file.h"
#include "core/outcome.h"
#include "runner/case_runner.h"
#include "runner/worktree_build.h"

namespace driftgate::cli {

/// Gates one test at any commit against one other commit. It builds in a worktree, and has
/// baselines and kept copies of its own, so nothing of the user's is written.
class CommitGate {
 public:
  /// Starts with the limits and the choice of metrics in the user's `driftgate.json`.
  CommitGate(runner::Settings settings, runner::BuildRecipe recipe, std::string case_name,
             ActivityObserver observer);

  const runner::Worktree& tree() const { return tree_; }

  /// Makes `commit` the baseline. Throws if it cannot be built or measured.
  void take_baseline(const std::string& commit);

  /// Throws if `commit` cannot be built or lacks the test.
  CaseOutcome judge(const std::string& commit);

  /// From now on, measures only this metric, also at commits where the case does not choose it.
  void narrow_to(const std::string& metric) { settings_.metrics = MetricSelection(metric); }

  /// Replaces all limits by one for every metric, as a user would write it.
  void set_threshold(const std::string& limit) const;

 private:
  CaseOutcome measure(const std::string& commit, runner::Purpose purpose);

  TemporaryFolder folder_;
  runner::Worktree tree_;
  runner::Settings settings_;
  runner::BuildRecipe recipe_;
  std::string case_name_;
  ActivityObserver observer_;
};

}  // namespace driftgate::cli
