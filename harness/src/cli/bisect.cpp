#include "cli/bisect.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "cli/bisect_clues.h"
#include "cli/commit_gate.h"
#include "cli/project.h"
#include "core/error.h"
#include "core/text.h"
#include "report/bisection.h"
#include "report/outcome.h"
#include "report/progress.h"
#include "runner/git_bisect.h"

namespace driftgate::cli {
namespace {

using report::Bisection;
using report::BisectStep;
using enum Bisection::Result;

/// The metric's figure on the scale of its baseline, if the two can be compared.
std::optional<double> level_of(const MetricOutcome& metric) {
  if (!metric.now || !metric.baseline || metric.now->method != metric.baseline->method) {
    return std::nullopt;
  }
  return metric.now->value() *
         (metric.reference ? metric.baseline->value() / *metric.reference : 1);
}

bool differs(const MetricOutcome& metric) {
  const bool moved = metric.verdict == Verdict::Regressed || metric.verdict == Verdict::Stale ||
                     metric.verdict == Verdict::Improved;
  return moved && metric.baseline &&
         level_of(metric).value_or(metric.baseline->value()) != metric.baseline->value();
}

/// The metric to search by: a regression before an improvement, and then a count before a time,
/// since a count is quicker and surer.
const MetricOutcome* clearest(const CaseOutcome& ends) {
  const auto rank = [](const MetricOutcome& metric) {
    return std::tuple(!differs(metric), metric.verdict != Verdict::Regressed,
                      !(metric.now && metric.now->exact()));
  };
  const auto best = std::ranges::min_element(ends.metrics, {}, rank);
  return best != ends.metrics.end() && differs(*best) ? &*best : nullptr;
}

/// For a noisy metric: the suspect and its parent.
constexpr std::size_t kConfirmingSteps = 2;

class Search {
 public:
  Search(CommitGate& gate, const BisectOptions& options, report::Progress& progress)
      : gate_(&gate), options_(&options), progress_(&progress) {}

  Bisection run() {
    if (reproduce()) {
      narrow();
    }
    return out_;
  }

 private:
  const runner::Worktree& tree() const { return gate_->tree(); }

  BisectStep step_for(const std::string& commit) const { return {commit, tree().subject(commit)}; }

  void announce(const BisectStep& step) const { progress_->start(report::commit_line(step)); }

  void tell_verdict(const BisectStep& step) const {
    progress_->tell(report::verdict_line(out_, step));
  }

  /// The steps that a search of so many commits takes, if none is skipped.
  std::size_t steps_to_search(std::size_t suspects) const {
    const auto halvings = static_cast<std::size_t>(std::bit_width(std::max(suspects, 1UZ) - 1));
    return halvings + (exact_ ? 0 : kConfirmingSteps);
  }

  /// Measures the two ends, and chooses the metric. False if none differs.
  bool reproduce() {
    BisectStep good = step_for(tree().resolve(options_->good));
    BisectStep bad = step_for(tree().resolve(options_->bad));
    if (tree().precedes(bad.commit, good.commit)) {
      throw Error(
          fmt::format("'{}' is not newer than '{}'; name the older commit first, also to "
                      "find an improvement",
                      options_->bad, options_->good));
    }
    // Until the ends have shown otherwise, the metric is taken to be a noisy one.
    progress_->expect_further_steps(
        2 + steps_to_search(runner::commits_between(tree().git(), good.commit, bad.commit,
                                                    options_->first_parent)));
    const auto at = [&](const BisectStep& end, const auto& work) {
      announce(end);
      try {
        work();
      } catch (const Error& error) {
        throw Error(fmt::format("at {}: {}", report::commit_line(end), error.what()));
      }
    };
    at(good, [&] { gate_->take_baseline(good.commit); });
    at(bad, [&] {
      out_.ends = gate_->judge(bad.commit);
      if (out_.ends.verdict == Verdict::Error && clearest(out_.ends) == nullptr) {
        throw Error(std::string(trim(report::outcome_text(out_.ends))));
      }
    });
    good.state = "good";
    bad.state = "bad";
    const MetricOutcome* metric = clearest(out_.ends);
    if (metric == nullptr) {
      // A time that was too noisy to become a baseline is not gated, and the test passes without
      // it.
      const auto uncompared = [](const MetricOutcome& one) {
        return one.threshold && one.now && !one.baseline;
      };
      const bool same =
          out_.ends.verdict == Verdict::Pass && std::ranges::none_of(out_.ends.metrics, uncompared);
      out_.result = same ? NotReproduced : Inconclusive;
    } else {
      out_.metric = metric->metric;
      out_.unit = metric->unit;
      good.measurement = metric->baseline;
      good.value = good_ = metric->baseline.value_or(Measurement()).value();
      bad.measurement = metric->now;
      bad.value = bad_ = level_of(*metric).value_or(0);
      exact_ = good.measurement && good.measurement->exact() && metric->now && metric->now->exact();
    }
    out_.steps = {good, bad};
    if (metric != nullptr) {
      tell_verdict(good);
      tell_verdict(bad);
    }
    return metric != nullptr;
  }

  /// A commit is bad from half of the difference on, which is the surest place to cut for a time.
  BisectStep test(const std::string& commit) {
    BisectStep step = step_for(commit);
    announce(step);
    try {
      const CaseOutcome outcome = gate_->judge(commit);
      step.note = outcome.reason;
      for (const MetricOutcome& metric : outcome.metrics) {
        if (metric.metric == out_.metric) {
          step.value = level_of(metric);
          step.measurement = metric.now;
          step.note += metric.note;
        }
      }
    } catch (const Error& error) {
      step.note = error.what();
    }
    if (step.value) {
      step.state = (*step.value - good_) / (bad_ - good_) >= 0.5 ? "bad" : "good";
      step.note.clear();
    } else {
      step.note = step.note.empty() ? "not comparable" : step.note.substr(0, step.note.find('\n'));
    }
    tell_verdict(step);
    return out_.steps.emplace_back(std::move(step));
  }

  BisectStep known_or_new(const std::string& commit, bool measure) {
    const auto known = std::ranges::find(out_.steps, commit, &BisectStep::commit);
    if (known != out_.steps.end()) {
      return *known;
    }
    return measure ? test(commit) : step_for(commit);
  }

  void narrow() {
    const std::string good = out_.steps.at(0).commit;
    gate_->narrow_to(out_.metric);
    if (!exact_ && good_ > 0) {
      // The gate then goes on measuring for as long as a commit is near the cut.
      gate_->set_threshold(fmt::format("{:f}%", 50 * std::abs(bad_ - good_) / good_));
    }
    runner::GitBisect git(tree().git(), good, out_.steps.at(1).commit, options_->first_parent);
    while (const auto commit = git.next()) {
      progress_->expect_further_steps(steps_to_search(git.suspects().size()));
      const BisectStep step = test(*commit);
      if (step.state == "bad" && tree().precedes(*commit, good)) {
        out_.result = BeforeTheFork;
        return;
      }
      git.mark(*commit, step.state);
    }
    for (const std::string& commit : git.suspects()) {
      out_.suspects.push_back(known_or_new(commit, false));
    }
    out_.result = out_.suspects.size() == 1 ? confirm(out_.suspects.front()) : Ambiguous;
  }

  /// One wrong turn on a noisy metric ends at an innocent commit, so both sides are measured anew.
  Bisection::Result confirm(BisectStep& suspect) {
    const auto parents = split(tree().git().must({"rev-parse", suspect.commit + "^@"}), '\n');
    if (parents.empty()) {
      return Found;
    }
    progress_->expect_further_steps(steps_to_search(1));
    const BisectStep parent = exact_ ? known_or_new(parents.front(), true) : test(parents.front());
    if (parent.value) {
      out_.parent = parent;
    }
    if (!exact_) {
      suspect = test(suspect.commit);
    }
    return exact_ || (suspect.state == "bad" && parent.state != "bad") ? Found : Unconfirmed;
  }

  CommitGate* gate_;
  const BisectOptions* options_;
  report::Progress* progress_;
  Bisection out_;
  double good_ = 0;
  double bad_ = 0;
  bool exact_ = false;
};

}  // namespace

int bisect(const CommonOptions& common, const BisectOptions& options) {
  const Project project =
      find_build(common) ? open_project(common) : open_project_or_folder(common);
  const bool own_build = !options.build_command.empty();
  report::Progress progress(
      {.style = report::progress_style(common.json), .logs_every_step = true});
  CommitGate gate(
      project.settings,
      {.source = project.settings.source,
       .command = options.build_command,
       .model = project.manifest.build,
       .config = own_build || !common.config.empty() ? common.config : project.manifest.config},
      options.case_name, progress.observer());
  if (!options.threshold.empty()) {
    gate.set_threshold(options.threshold);
  }
  Bisection found = Search(gate, options, progress).run();
  progress.make_room();
  if (found.result == NotReproduced) {
    found.clues = clues_for(found, project.settings);
  }
  fmt::print("{}", common.json ? report::bisection_json(found) : report::bisection_text(found));
  return found.result == Found ? 0 : kFailedStatus;
}

}  // namespace driftgate::cli
