#include "runner/case_runner.h"

#include <algorithm>

#include "core/stopwatch.h"
#include "gate/compare.h"
#include "runner/collector.h"

namespace driftgate::runner {
namespace {

using gate::Expectation;
using Mode = MachineLock::Mode;

/// Once a sample is complete, no further process starts after this much timing.
constexpr double kTimeBudgetSeconds = 20;

bool is_time(const Metric* metric) { return metric->kind == MetricKind::Time; }

/// Decides which metrics get another process, and takes the lock that they need.
class Sampling {
 public:
  Sampling(Collector& collector, MachineLock& lock, const std::vector<Expectation>& expected)
      : collector_(&collector), lock_(&lock), expected_(&expected) {}

  /// A clear pass takes one process, and only a suspect pays for more.
  void until_decided() {
    repeat(
        [&](const Expectation& expected, const gate::Evidence& evidence, const Measurement& now) {
          return gate::judge(expected, evidence).verdict == Verdict::Inconclusive &&
                 gate::may_grow(now) && (!gate::is_complete(now) || timing_ < kTimeBudgetSeconds);
        });
  }

  void until_complete() {
    repeat([](const auto& /*expected*/, const auto& /*evidence*/, const Measurement& now) {
      return !gate::is_complete(now);
    });
  }

  template <class Conclude>
  std::vector<MetricOutcome> outcomes(Conclude conclude) const {
    std::vector<MetricOutcome> all;
    all.reserve(expected_->size());
    for (const Expectation& expected : *expected_) {
      all.push_back(conclude(expected, collector_->evidence(*expected.metric)));
    }
    return all;
  }

 private:
  template <class WantsMore>
  std::vector<const Metric*> wanted(MetricKind kind, WantsMore wants_more) const {
    std::vector<const Metric*> metrics;
    for (const Expectation& expected : *expected_) {
      const gate::Evidence& evidence = collector_->evidence(*expected.metric);
      if (expected.metric->kind == kind && evidence.open() &&
          (!evidence.measurement || wants_more(expected, evidence, *evidence.measurement))) {
        metrics.push_back(expected.metric);
      }
    }
    return metrics;
  }

  template <class WantsMore>
  void repeat(WantsMore wants_more) {
    for (const MetricKind kind : {MetricKind::Time, MetricKind::Count}) {
      for (auto metrics = wanted(kind, wants_more); !metrics.empty();
           metrics = wanted(kind, wants_more)) {
        lock_->yield_then_hold(kind == MetricKind::Time ? Mode::Alone : Mode::Shared);
        const Stopwatch process;
        collector_->sample(metrics);
        timing_ += kind == MetricKind::Time ? process.seconds() : 0;
      }
    }
  }

  Collector* collector_;
  MachineLock* lock_;
  const std::vector<Expectation>* expected_;
  double timing_ = 0;
};

/// Rates follow from the time, so they are stored and shown, and the time is what is gated.
void add_throughput(const std::map<std::string, double>& work,
                    std::vector<MetricOutcome>& metrics) {
  auto timed = std::ranges::find(metrics, "gpu.time", &MetricOutcome::metric);
  timed =
      timed != metrics.end() ? timed : std::ranges::find(metrics, "time", &MetricOutcome::metric);
  if (timed == metrics.end()) {
    return;
  }
  const MetricOutcome time = *timed;
  if (!time.now || std::ranges::min(time.now->samples) <= 0) {
    return;
  }
  for (const auto& [kind, amount] : work) {
    MetricOutcome& rate = metrics.emplace_back();
    rate.metric = "throughput." + kind;
    rate.unit = kind + "/s";
    rate.machine = time.machine;
    rate.verdict = Verdict::NotGated;
    Measurement& now = rate.now.emplace();
    now.metric = rate.metric;
    now.unit = rate.unit;
    now.better = Better::Higher;
    now.kind = MetricKind::Time;
    now.method = time.now->method;
    now.samples = {amount / time.now->value() * 1e9};
  }
}

std::vector<MetricOutcome> measure(Collector& collector, MachineLock& lock,
                                   const std::vector<Expectation>& expected, Purpose purpose) {
  Sampling sampling(collector, lock, expected);
  for (const Expectation& one : expected) {
    // A refresh chooses the way to count instructions anew, as the body may have grown or shrunk.
    if (purpose == Purpose::Gate || one.metric->name != "instructions") {
      collector.follow(one);
    }
  }
  if (purpose != Purpose::Gate) {
    sampling.until_complete();
    return sampling.outcomes(gate::record);
  }
  sampling.until_decided();
  if (invites_refresh(gate::overall(sampling.outcomes(gate::judge)))) {
    sampling.until_complete();
    sampling.until_decided();
  }
  return sampling.outcomes(gate::judge);
}

bool is_acceptable(const CaseOutcome& outcome) {
  const auto has = [&](auto test) { return std::ranges::any_of(outcome.metrics, test); };
  const auto unmeasured = [](const MetricOutcome& metric) {
    return metric.verdict == Verdict::Error && !metric.now;
  };
  const auto adoptable = [](const MetricOutcome& metric) {
    return invites_refresh(metric.verdict) || metric.verdict == Verdict::Error ||
           (metric.verdict == Verdict::NotGated && metric.now);
  };
  return (invites_refresh(outcome.verdict) || outcome.verdict == Verdict::Error) &&
         !has(unmeasured) && has(adoptable);
}

/// Gives every metric the verdict of a test that measured nothing.
void conclude_unmeasured(CaseOutcome& outcome, const std::vector<Expectation>& expected,
                         Verdict verdict, std::string reason) {
  outcome.verdict = verdict;
  outcome.reason = std::move(reason);
  outcome.metrics.clear();
  for (const Expectation& one : expected) {
    MetricOutcome& metric = outcome.metrics.emplace_back(gate::judge(one, {}));
    metric.verdict = verdict;
    metric.note.clear();
  }
}

}  // namespace

void CaseRunner::run_described(const protocol::Description& test, Purpose purpose,
                               std::vector<Expectation>& expected, CaseOutcome& outcome) {
  const CaseSpec& spec = test.spec;
  outcome.toolchain = test.toolchain;
  outcome.measurable = spec.unmeasurable.empty();
  expected = expectations_->outline(test);
  const bool needs_a_metric = std::ranges::any_of(expected, &Expectation::required);

  if (!test.device_absent.empty()) {
    outcome.required = settings_->required.contains(spec.device) ||
                       std::ranges::any_of(expected, [](const Expectation& one) {
                         return one.required && one.metric->hardware == Hardware::Gpu;
                       });
    conclude_unmeasured(outcome, expected, Verdict::Skipped,
                        "it needs a GPU, and " + test.device_absent);
    return;
  }
  if (!outcome.measurable) {
    if (purpose != Purpose::Gate) {
      throw Error(spec.unmeasurable + " gives no baselines; use a Release build");
    }
    launcher_.run(spec, {});
    outcome.required = needs_a_metric;
    conclude_unmeasured(outcome, {}, Verdict::Skipped,
                        "the body ran once, unmeasured, because this is " + spec.unmeasurable);
    return;
  }
  if (purpose == Purpose::RefreshNewMachine) {
    std::erase_if(expected, [&](const auto& one) { return expectations_->knows(one.machine); });
  }

  expectations_->load(spec.name, expected);
  Collector collector(launcher_, spec);
  outcome.metrics = measure(collector, *lock_, expected, purpose);
  outcome.verdict = gate::overall(outcome.metrics);
  if (outcome.verdict == Verdict::NoBaseline &&
      std::ranges::count(outcome.metrics, Verdict::NoBaseline, &MetricOutcome::verdict) == 0) {
    outcome.verdict = purpose == Purpose::Gate ? Verdict::NoBaseline : Verdict::Skipped;
    outcome.reason = expected.empty() ? "none of the selected metrics applies to this case"
                                      : "nothing was compared";
  }
  outcome.required = std::ranges::any_of(
      expected, [](const Expectation& one) { return one.required && !one.baseline; });
  outcome.acceptable = is_acceptable(outcome);
  add_throughput(collector.work(), outcome.metrics);
}

CaseOutcome CaseRunner::run(const std::string& case_name, Purpose purpose) {
  lock_->yield_then_hold(Mode::Shared);
  const Stopwatch elapsed;
  CaseOutcome outcome;
  outcome.case_name = case_name;
  std::vector<Expectation> expected;
  try {
    const bool timed = std::ranges::any_of(settings_->metrics, is_time);
    const auto likely = timed ? protocol::PassKind::Time : protocol::PassKind::Count;
    run_described(launcher_.describe(case_name, likely), purpose, expected, outcome);
  } catch (const std::exception& error) {
    conclude_unmeasured(outcome, expected, Verdict::Error, error.what());
  }
  lock_->hold(Mode::Shared);
  outcome.output = launcher_.output();
  outcome.seconds = elapsed.seconds();
  return outcome;
}

}  // namespace driftgate::runner
