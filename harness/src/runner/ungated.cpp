#include "runner/ungated.h"

#include <algorithm>

#include "core/error.h"
#include "core/stopwatch.h"
#include "runner/derived.h"
#include "runner/expectations.h"
#include "runner/sampling.h"

namespace driftgate::runner {
namespace {

using protocol::PassKind;

protocol::PassResult run_alone(Launcher& launcher, MachineLock& lock, const CaseSpec& spec,
                               PassKind kind, const protocol::Schedule& schedule = {}) {
  protocol::RunPass pass;
  pass.kind = kind;
  pass.schedule = schedule;
  lock.yield_then_hold(MachineLock::Mode::Alone);
  return launcher.run(spec, pass);
}

void take_figures(Launcher& launcher, MachineLock& lock, const protocol::Description& test,
                  const MeasurePlan& plan, const ActivityObserver& observer, CaseOutcome& outcome) {
  std::vector<gate::Expectation> expected =
      Expectations(launcher.settings(), Selecting::Replaces).outline(test);
  EvidenceBook scheduled;
  if (plan.schedule.iterations != 0) {
    notify(observer, {.phase = Activity::Phase::Timing});
    scheduled.add(run_alone(launcher, lock, test.spec, PassKind::Time, plan.schedule));
    if (const auto time =
            std::ranges::find(expected, &metric_named("time"), &gate::Expectation::metric);
        time != expected.end()) {
      outcome.metrics = {gate::judge(*time, scheduled["time"])};
      expected.erase(time);
    }
  }
  Sampling sampling(launcher, test.spec, lock, false, {}, observer);
  sampling.expect(expected);
  sampling.gather(plan.processes);
  std::ranges::move(sampling.outcomes(), std::back_inserter(outcome.metrics));

  outcome.verdict = Verdict::Recorded;
  for (MetricOutcome& metric : outcome.metrics) {
    if (metric.now && metric.verdict > Verdict::Regressed) {
      metric.verdict = Verdict::NotGated;
      metric.note = metric.now->remark;
    }
    outcome.verdict = std::min(outcome.verdict, metric.verdict);
  }
  outcome.details = sampling.book().details();
  outcome.details.iterations = scheduled.details().iterations;
  add_derived_metrics(plan.schedule.iterations != 0 ? scheduled : sampling.book(), outcome.metrics);
}

void inspect(Launcher& launcher, MachineLock& lock, const CaseSpec& spec, const MeasurePlan& plan,
             const ActivityObserver& observer, Details& details) {
  if (plan.operators || plan.memory || plan.threads_used) {
    notify(observer, {.phase = Activity::Phase::Inspecting});
  }
  if (plan.operators) {
    protocol::Schedule schedule = plan.schedule;
    schedule.sleep_before = plan.sleep_before_operators;
    details.operators =
        run_alone(launcher, lock, spec, PassKind::Operators, schedule).details.operators;
  }
  if (plan.memory) {
    details.memory = run_alone(launcher, lock, spec, PassKind::Memory).details.memory;
  }
  if (plan.threads_used) {
    details.threads_used = run_alone(launcher, lock, spec, PassKind::Threads).details.threads_used;
  }
}

}  // namespace

CaseOutcome measure_ungated(Launcher& launcher, MachineLock& lock, const CaseSpec& spec,
                            const MeasurePlan& plan, const ActivityObserver& observer) {
  notify(observer, {.phase = Activity::Phase::Setup});
  const Stopwatch elapsed;
  CaseOutcome outcome;
  outcome.case_name = spec.name;
  try {
    if (!spec.problem.empty()) {
      throw Error(spec.problem);
    }
    lock.hold(MachineLock::Mode::Shared);
    const protocol::Description test = launcher.describe_measurable(spec.name);
    outcome.toolchain = toolchain_of(test);
    if (test.device_absent.empty()) {
      const Descriptor gpu = lock.take_gpu(test.gpu_id);
      take_figures(launcher, lock, test, plan, observer, outcome);
      inspect(launcher, lock, test.spec, plan, observer, outcome.details);
    } else {
      outcome.verdict = Verdict::Skipped;
      outcome.reason = "it needs a GPU, and " + test.device_absent;
    }
  } catch (const std::exception& error) {
    outcome.verdict = Verdict::Error;
    outcome.reason = error.what();
  }
  lock.hold(MachineLock::Mode::Shared);
  outcome.output = launcher.output();
  outcome.seconds = elapsed.seconds();
  return outcome;
}

}  // namespace driftgate::runner
