#include "runner/sampling.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/stopwatch.h"
#include "gate/times.h"
#include "runner/host.h"

namespace driftgate::runner {
namespace {

/// After this much timing, the next look at the samples is the last.
constexpr double kTimeBudgetSeconds = 20;
/// The machine is busy when other programs have more than this share of the cores.
constexpr double kBusy = 0.25;
/// It is taken to stay busy after so many processes in a row, or after three that use up a budget.
constexpr int kMaxDiscarded = 12;
/// Load outside a virtual machine shows only as noise. A refresh that is this noisy is taken again,
/// and the steadiest of its sessions is stored, unless it could not show a doubling.
constexpr double kNoisy = 0.3;
constexpr int kMaxSessions = 3;
constexpr double kUseless = 1;
/// A count that takes one of two values can agree in three processes by luck, and the other value
/// would then be red. So a refresh takes more, where they are quick.
constexpr std::size_t kConfirmingProcesses = 6;
constexpr double kConfirmingSeconds = 3;

}  // namespace

Sampling::Sampling(Launcher& launcher, const CaseSpec& spec, MachineLock& lock, bool refreshing,
                   TimingPlan plan, ActivityObserver observer)
    : times_(time_collector(launcher, spec, book_, plan)),
      counts_(count_collector(launcher, spec, book_)),
      lock_(&lock),
      refreshing_(refreshing),
      observer_(std::move(observer)),
      launcher_(&launcher),
      spec_(spec),
      retakes_(!launcher.settings().allow_busy) {}

void Sampling::expect(std::vector<gate::Expectation> expected) {
  for (const gate::Expectation& one : expected) {
    if (std::ranges::count(expected_, one.metric, &gate::Expectation::metric) == 0) {
      (one.metric->in_timing_process ? times_ : counts_)->follow(one, refreshing_);
    }
  }
  expected_ = std::move(expected);
}

void Sampling::run() {
  const auto undecided = [&](const gate::Expectation& expected, const gate::Evidence& evidence) {
    return evidence.measurement && !gate::judge(expected, evidence).settled &&
           (!gate::is_look(*evidence.measurement) || timing_.seconds < kTimeBudgetSeconds);
  };
  const auto incomplete = [](const gate::Expectation& expected, const gate::Evidence& evidence) {
    return evidence.measurement && expected.metric->gated() &&
           !gate::is_complete(*evidence.measurement);
  };
  if (refreshing_) {
    repeat([&](const gate::Expectation& expected, const gate::Evidence& evidence) {
      const auto& now = evidence.measurement;
      const bool is_unconfirmed = now && expected.metric->gated() &&
                                  !expected.metric->in_timing_process &&
                                  now->samples.size() < kConfirmingProcesses;
      return incomplete(expected, evidence) ||
             (is_unconfirmed && counting_.seconds < kConfirmingSeconds);
    });
    retake_noisy_sessions(incomplete);
    return;
  }
  repeat(undecided);
  recheck_alone();
  if (gate::is_acceptable(outcomes())) {
    repeat(incomplete);
    repeat(undecided);
  }
}

void Sampling::retake_noisy_sessions(const WantsMore& incomplete) {
  for (const gate::Expectation& expected : expected_) {
    gate::Evidence& evidence = book_[expected.metric->name];
    const auto noise = [](const gate::Evidence& one) {
      return one.open() && one.measurement ? gate::noise_of(*one.measurement) : 0;
    };
    if (!retakes_ || expected.metric->kind != MetricKind::Time) {
      continue;
    }
    for (int session = 1; session < kMaxSessions && noise(evidence) > kNoisy; ++session) {
      const gate::Evidence before = std::exchange(evidence, {});
      repeat(incomplete);
      if (!evidence.disturbed.empty() || noise(evidence) > noise(before)) {
        evidence = before;
      }
    }
    if (const double left = noise(evidence); left > kUseless) {
      evidence.disturbed = fmt::format(
          "its processes differ so much that a gate would be in doubt by {:.0f}%; add --allow-busy "
          "if it is always like this",
          100 * left);
    }
  }
}

void Sampling::recheck_alone() {
  for (const gate::Expectation& expected : expected_) {
    const std::string& metric = expected.metric->name;
    const auto recheck = gate::recheck(expected, book_[metric]);
    if (!recheck) {
      continue;
    }
    Sampling alone(*launcher_, spec_, *lock_, false, {}, observer_);
    alone.expect({expected});
    alone.run();
    const MetricOutcome stored = alone.outcomes().at(0);
    if (recheck->decides || stored.verdict <= Verdict::Stale) {
      book_[metric] = alone.book_[metric];
      book_[metric].unpaired = recheck->note;
    } else if (stored.verdict == Verdict::Inconclusive) {
      book_[metric].backstop =
          "both are far from the stored baseline, and that check was inconclusive: " + stored.note;
    }
  }
}

void Sampling::gather(std::size_t processes) {
  retakes_ = false;
  repeat([&](const gate::Expectation& /*expected*/, const gate::Evidence& evidence) {
    const auto& now = evidence.measurement;
    return now && now->kind == MetricKind::Time && now->samples.size() < processes;
  });
}

void Sampling::look_for_counters() {
  const std::string cheapest_count = "allocations";
  notify(observer_, {.phase = Activity::Phase::Counting});
  lock_->yield_then_hold(MachineLock::Mode::Shared);
  counts_->sample({cheapest_count});
}

std::vector<MetricOutcome> Sampling::outcomes() {
  std::vector<MetricOutcome> all;
  for (const gate::Expectation& expected : expected_) {
    MetricOutcome outcome =
        (refreshing_ ? gate::record : gate::judge)(expected, book_[expected.metric->name]);
    // Most machines lack some of what is merely recorded. That is for `doctor` to say.
    if (outcome.now || expected.metric->gated() || expected.named ||
        outcome.verdict != Verdict::NotGated) {
      all.push_back(std::move(outcome));
    }
  }
  return all;
}

std::vector<std::string> Sampling::wanted(bool in_timing_process, const WantsMore& wants_more) {
  std::vector<std::string> metrics;
  for (const gate::Expectation& expected : expected_) {
    const gate::Evidence& evidence = book_[expected.metric->name];
    if (expected.metric->in_timing_process == in_timing_process && evidence.open() &&
        (!evidence.measurement || wants_more(expected, evidence))) {
      metrics.push_back(expected.metric->name);
    }
  }
  return metrics;
}

void Sampling::repeat(const WantsMore& wants_more) {
  for (const bool in_timing_process : {true, false}) {
    for (auto metrics = wanted(in_timing_process, wants_more); !metrics.empty();
         metrics = wanted(in_timing_process, wants_more)) {
      announce(in_timing_process, wants_more);
      sample(in_timing_process, metrics);
    }
  }
}

void Sampling::announce(bool in_timing_process, const WantsMore& wants_more) {
  if (!observer_) {
    return;
  }
  timing_.left = counting_.left = 0;
  for (const gate::Expectation& expected : expected_) {
    std::size_t& left = (expected.metric->in_timing_process ? timing_ : counting_).left;
    left = std::max(left, processes_left(expected, book_[expected.metric->name], wants_more));
  }
  observer_(next_activity(in_timing_process ? Activity::Phase::Timing : Activity::Phase::Counting,
                          timing_, counting_));
}

void Sampling::sample(bool in_timing_process, const std::vector<std::string>& metrics) {
  // Device time does not feel the host, so that needs only the GPU's own lock.
  const bool alone = std::ranges::count(metrics, "time") != 0;
  lock_->yield_then_hold(alone ? MachineLock::Mode::Alone : MachineLock::Mode::Shared);
  const auto before = book_.all();
  const Stopwatch process;
  (in_timing_process ? times_ : counts_)->sample(metrics);
  PhaseLoad& phase = in_timing_process ? timing_ : counting_;
  ++phase.done;
  phase.seconds += process.seconds();
  for (const std::string& metric : metrics) {
    if (book_[metric].open() && book_[metric].measurement == before.at(metric).measurement) {
      book_[metric].failure = "the worker did not report it";
    }
  }
  if (alone && retakes_) {
    retake_if_disturbed(before.at("time"), process.seconds());
  }
}

void Sampling::retake_if_disturbed(const gate::Evidence& before, double seconds) {
  gate::Evidence& evidence = book_["time"];
  const auto expected =
      std::ranges::find(expected_, &metric_named("time"), &gate::Expectation::metric);
  const int cores = available_cores();
  // Others had half a core or more that the body's threads needed.
  const bool crowded = std::min(spec_.all_threads(), cores) + (evidence.load * cores) > cores + 0.5;
  // A disturbance only adds time, so it cannot have caused any verdict but a regression.
  const auto is_harmless = [&] {
    const MetricOutcome outcome = gate::judge(*expected, evidence);
    return outcome.settled && outcome.verdict != Verdict::Regressed;
  };
  if (!evidence.open() || (evidence.load <= kBusy && !crowded) || (!refreshing_ && is_harmless())) {
    discarded_in_a_row_ = 0;
    discarded_seconds_ = 0;
    return;
  }
  ++discarded_in_a_row_;
  if (discarded_in_a_row_ < kMaxDiscarded &&
      (discarded_in_a_row_ < 3 || discarded_seconds_ < kTimeBudgetSeconds)) {
    discarded_seconds_ += seconds;
    evidence.measurement = before.measurement;
    if (evidence.measurement && !evidence.measurement->ratios.empty() &&
        !evidence.unpaired.empty()) {
      evidence.measurement
          .reset();  // The pairing has ended, and a pair's times are not plain ones.
    }
  } else if (refreshing_ || crowded) {
    evidence.disturbed =
        fmt::format("other programs keep the cores {:.0f}% busy; stop them{}", 100 * evidence.load,
                    refreshing_ ? ", or add --allow-busy if the machine is always like this" : "");
  } else {
    retakes_ = false;
  }
}

}  // namespace driftgate::runner
