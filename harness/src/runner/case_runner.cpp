#include "runner/case_runner.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/stopwatch.h"
#include "gate/times.h"
#include "runner/derived.h"
#include "runner/kept_copies.h"
#include "runner/other_build.h"
#include "runner/sampling.h"

namespace driftgate::runner {
namespace {

using gate::Expectation;

/// Gives every gated metric the verdict of a test that measured nothing.
void conclude_unmeasured(CaseOutcome& outcome, const std::vector<Expectation>& expected,
                         Verdict verdict, std::string reason) {
  outcome.verdict = verdict;
  outcome.reason = std::move(reason);
  outcome.metrics.clear();
  for (const Expectation& one : expected) {
    if (one.metric->gated()) {
      MetricOutcome& metric = outcome.metrics.emplace_back(gate::judge(one, {}));
      metric.verdict = verdict;
      metric.note.clear();
    }
  }
}

/// What makes a refresh remove a baseline.
MetricOutcome dropped(const Expectation& unchosen) {
  gate::Evidence evidence;
  evidence.withdrawn = "it is no longer chosen";
  return gate::record(unchosen, evidence);
}

bool is_counted(const Expectation& expected) { return !expected.metric->in_timing_process; }

std::optional<Partner> partner_for(const Target& target, const protocol::Description& test,
                                   std::vector<Expectation> expected, const Settings& settings) {
  std::erase_if(expected,
                [](const Expectation& one) { return one.metric->kind != MetricKind::Time; });
  if (expected.empty() || !settings.pairs) {
    return std::nullopt;
  }
  return settings.against.empty() ? KeptCopies(settings).find(target, test.spec.name, expected)
                                  : partner_in_other_build(target, test, expected, settings);
}

/// Adds the counters of libraries that only the setup loaded. Returns whether there were any.
bool learn_counters(const EvidenceBook& book, protocol::Description& test) {
  const std::size_t known = test.counters.size();
  for (const auto& [name, evidence] : book.all()) {
    if (evidence.measurement && metric_named(name).is_counter() &&
        std::ranges::count(test.counters, name) == 0) {
      test.counters.push_back(name);
    }
  }
  return test.counters.size() != known;
}

}  // namespace

bool CaseRunner::skips(const protocol::Description& test, Purpose purpose,
                       const std::vector<Expectation>& expected, CaseOutcome& outcome) {
  const CaseSpec& spec = test.spec;
  if (!test.device_absent.empty()) {
    outcome.required = settings_->required.contains(spec.device) ||
                       std::ranges::any_of(expected, [](const Expectation& one) {
                         return one.required && one.metric->applies != Applies::Always;
                       });
    conclude_unmeasured(outcome, expected, Verdict::Skipped,
                        "it needs a GPU, and " + test.device_absent);
    return true;
  }
  if (outcome.measurable) {
    return false;
  }
  if (purpose != Purpose::Gate) {
    throw Error(spec.unmeasurable + " gives no baselines; use a Release build");
  }
  launcher_.run(spec, {});
  outcome.required = std::ranges::any_of(expected, &Expectation::required);
  conclude_unmeasured(outcome, {}, Verdict::Skipped,
                      "the body ran once, unmeasured, because this is " + spec.unmeasurable);
  return true;
}

void CaseRunner::time_alone(const CaseSpec& spec, const std::vector<Expectation>& expected,
                            CaseOutcome& outcome) {
  for (MetricOutcome& metric : outcome.metrics) {
    if (!metric.now || metric.now->ratios.empty() || !invites_refresh(metric.verdict)) {
      continue;
    }
    Sampling alone(launcher_, spec, *lock_, true, {}, observer_);
    alone.expect(
        {*std::ranges::find(expected, &metric_named(metric.metric), &Expectation::metric)});
    alone.run();
    const MetricOutcome plain = alone.outcomes().at(0);
    if (plain.verdict != Verdict::Recorded || !plain.now) {
      metric.note += "; it could not be timed alone: " + plain.note;
      continue;
    }
    if (metric.reference) {
      metric.reference = plain.now->value() / gate::ratio_of(*metric.now);
    }
    metric.now = plain.now;
    metric.note += "; the figure is from processes of its own";
  }
}

void CaseRunner::conclude(const protocol::Description& test, Purpose purpose,
                          const std::vector<Expectation>& expected, CaseOutcome& outcome) const {
  std::vector<Expectation> unchosen = expectations_->load_unchosen(test);
  std::erase_if(unchosen, [](const Expectation& one) { return !one.metric->gated(); });
  for (const Expectation& one : unchosen) {
    if (purpose == Purpose::Refresh && one.baseline) {
      outcome.metrics.push_back(dropped(one));
    }
  }
  outcome.verdict = gate::overall(outcome.metrics);
  outcome.required = std::ranges::any_of(expected, [](const Expectation& one) {
    return one.required && one.metric->gated() && !one.baseline;
  });
  outcome.acceptable = gate::is_acceptable(outcome.metrics);
  if (outcome.verdict != Verdict::NoBaseline ||
      std::ranges::contains(outcome.metrics, Verdict::NoBaseline, &MetricOutcome::verdict)) {
    return;
  }
  // No metric has a verdict. That is a failure of the run only if the test's own choice is not
  // what left it nothing, or a job for counts would go red for a case that chose only its time.
  const bool gating = purpose == Purpose::Gate;
  outcome.verdict = gating && unchosen.empty() ? Verdict::NoBaseline : Verdict::Skipped;
  outcome.reason = gating ? "nothing was compared" : "there is nothing to record";
  if (!unchosen.empty()) {
    outcome.reason += fmt::format(", as {}, which this run does not {}",
                                  expectations_->choice_of(test.spec).text(),
                                  expected.empty() ? "select" : "gate");
  } else if (expected.empty() && purpose != Purpose::RefreshNewMachine) {
    outcome.reason += ", as none of the selected metrics applies";
  }
}

void CaseRunner::measure(protocol::Description test, Purpose purpose,
                         std::vector<Expectation>& expected, CaseOutcome& outcome) {
  const Descriptor gpu = lock_->take_gpu(test.gpu_id);
  const bool refreshing = purpose != Purpose::Gate;
  expected = expectations_->load(test);
  const auto partner =
      refreshing ? std::nullopt : partner_for(launcher_.target(), test, expected, *settings_);
  Sampling sampling(launcher_, test.spec, *lock_, refreshing,
                    {.partner = partner ? &*partner : nullptr}, observer_);
  if (expectations_->asks_for_all_counters(test.spec) &&
      std::ranges::none_of(expected, is_counted)) {
    sampling.look_for_counters();
    learn_counters(sampling.book(), test);
    expectations_->check_choice_is_gated(test);
    expected = expectations_->load(test);
  }
  for (;;) {
    for (Expectation& one : expected) {
      one.pairing = partner ? partner->pairing : gate::Pairing();
    }
    if (purpose == Purpose::RefreshNewMachine) {
      std::erase_if(expected, [&](const Expectation& one) {
        return !expectations_->is_first_of_its_class(one);
      });
    }
    sampling.expect(expected);
    sampling.run();
    if (!learn_counters(sampling.book(), test)) {
      break;
    }
    expected = expectations_->load(test);
  }

  outcome.metrics = sampling.outcomes();
  conclude(test, purpose, expected, outcome);
  if (outcome.acceptable && settings_->ci) {
    time_alone(test.spec, expected, outcome);
  }
  outcome.details = sampling.book().details();
  add_derived_metrics(sampling.book(), outcome.metrics);
}

CaseOutcome CaseRunner::run(const std::string& case_name, Purpose purpose) {
  notify(observer_, {.phase = Activity::Phase::Setup});
  lock_->yield_then_hold(MachineLock::Mode::Shared);
  const Stopwatch elapsed;
  CaseOutcome outcome;
  outcome.case_name = case_name;
  std::vector<Expectation> expected;
  try {
    const bool timed = settings_->metrics.selects("time") || settings_->metrics.selects("gpu.time");
    const protocol::Description test =
        launcher_.describe(case_name, timed ? protocol::PassKind::Time : protocol::PassKind::Count);
    libraries_ = test.libraries;
    outcome.toolchain = toolchain_of(test);
    outcome.measurable = test.spec.unmeasurable.empty();
    expected = expectations_->outline(test);
    if (!skips(test, purpose, expected, outcome)) {
      measure(test, purpose, expected, outcome);
    }
  } catch (const std::exception& error) {
    conclude_unmeasured(outcome, expected, Verdict::Error, error.what());
  }
  lock_->hold(MachineLock::Mode::Shared);
  outcome.output = launcher_.output();
  outcome.seconds = elapsed.seconds();
  return outcome;
}

}  // namespace driftgate::runner
