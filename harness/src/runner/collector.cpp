#include "runner/collector.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <random>

#include "profile/callgrind.h"
#include "profile/names.h"
#include "profile/symbols.h"
#include "runner/host.h"

namespace driftgate::runner {
namespace {

using protocol::CountMethod;
using protocol::Reading;
using protocol::ReadingStatus;

constexpr const char* kInstructions = "instructions";
/// A body that takes more traps than this is quicker to count with Callgrind.
constexpr double kStepLimit = 100'000;
constexpr double kMaxTrapBudget = 1'000'000;
/// A background thread that happens to wake is not the body's work.
constexpr int kStepAttempts = 3;

/// Five digits are finer than any time repeats, and keep baselines readable.
double rounded(double nanoseconds) { return std::stod(fmt::format("{:.5g}", nanoseconds)); }

/// `totals` over the counted calls, as figures per call, with the shim's charge.
Breakdown per_call(Breakdown totals, const Reading& reading) {
  for (auto& [name, count] : totals) {
    count /= reading.calls;
  }
  totals[profile::kChargedPart] = reading.charged;
  std::erase_if(totals, [](const auto& part) { return part.second <= 0; });
  return totals;
}

}  // namespace

CountMethod Collector::default_method() {
  return this_host().architecture == "x86_64" ? CountMethod::Step : CountMethod::Callgrind;
}

void Collector::follow(const gate::Expectation& expected) {
  if (!expected.baseline || expected.metric->kind != MetricKind::Count) {
    return;
  }
  const Measurement& baseline = *expected.baseline;
  if (baseline.metric != kInstructions) {
    allocation_calls_ = baseline.calls;
    return;
  }
  follows_baseline_ = true;
  method_ = baseline.method == "step" ? CountMethod::Step : CountMethod::Callgrind;
  instruction_calls_ = baseline.calls;
  const double allowed = baseline.value() + expected.limits.threshold.around(baseline.value());
  trap_budget_ = static_cast<std::uint64_t>(std::min(2 * allowed * baseline.calls, kMaxTrapBudget));
}

void Collector::sample(std::span<const Metric* const> metrics) {
  std::vector<std::string> names;
  for (const Metric* metric : metrics) {
    names.emplace_back(metric->name);
  }
  const auto samples_of = [&](const std::string& name) {
    const auto& measurement = evidence_[name].measurement;
    return measurement ? std::pair{measurement->method, measurement->samples.size()}
                       : std::pair{std::string(), std::size_t{0}};
  };
  std::vector<std::pair<std::string, std::size_t>> before(names.size());
  std::ranges::transform(names, before.begin(), samples_of);
  if (metrics.front()->kind == MetricKind::Time) {
    sample_times(names);
  } else {
    sample_counts(names);
  }
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (evidence_[names[i]].open() && samples_of(names[i]) == before[i]) {
      evidence_[names[i]].failure = "the worker did not report it";
    }
  }
}

void Collector::sample_times(std::vector<std::string> metrics) {
  protocol::RunPass pass;
  pass.kind = protocol::PassKind::Time;
  pass.metrics = std::move(metrics);
  pass.layout_seed = std::random_device{}();
  auto result = launcher_->run(spec_, pass);
  work_ = result.work;
  for (Reading& reading : result.readings) {
    if (const int cores = available_cores(); cores < spec_.threads) {
      reading.method += fmt::format(", {} threads on {} cores", spec_.threads, cores);
    }
    add(reading);
  }
}

protocol::RunPass Collector::count_pass(std::vector<std::string> metrics,
                                        CountMethod method) const {
  protocol::RunPass pass;
  pass.kind = protocol::PassKind::Count;
  pass.metrics = std::move(metrics);
  pass.method = method;
  pass.instruction_calls = instruction_calls_;
  pass.allocation_calls = allocation_calls_;
  pass.trap_budget = std::max(trap_budget_, static_cast<std::uint64_t>(kStepLimit));
  return pass;
}

void Collector::sample_counts(std::vector<std::string> metrics) {
  const bool instructions = std::ranges::count(metrics, kInstructions) != 0;
  const bool stepped = instructions && method_ == CountMethod::Step && step(metrics);
  // Allocations are always counted natively, so that they outlive a change of method.
  std::erase(metrics, kInstructions);
  if (!stepped && !metrics.empty()) {
    for (const Reading& reading :
         launcher_->run(spec_, count_pass(metrics, CountMethod::None)).readings) {
      add(reading);
    }
  }
  if (instructions && method_ == CountMethod::Callgrind) {
    count_with_callgrind();
  }
}

bool Collector::step(const std::vector<std::string>& metrics) {
  const auto saw_threads = [](const Reading& reading) {
    return reading.status == ReadingStatus::OtherThreads;
  };
  std::vector<Reading> readings;
  try {
    int attempts = follows_baseline_ ? kStepAttempts : 1;
    do {
      readings = launcher_->run(spec_, count_pass(metrics, CountMethod::Step)).readings;
    } while (--attempts > 0 && std::ranges::any_of(readings, saw_threads));
  } catch (const WorkerDied& died) {
    if (!died.killed_by(SIGTRAP)) {
      throw;
    }
    give_up_stepping("the body now starts a thread or blocks signals, so it cannot be stepped");
    return false;
  }
  for (const Reading& reading : readings) {
    if (reading.status == ReadingStatus::OverBudget) {
      give_up_stepping("the body has outgrown stepping");
      evidence_[kInstructions].at_least = reading.value;
    } else if (saw_threads(reading)) {
      give_up_stepping("the body now does work on other threads, which stepping cannot see");
    } else {
      add(reading);
    }
  }
  return true;
}

void Collector::give_up_stepping(const std::string& reason) {
  method_ = CountMethod::Callgrind;
  instruction_calls_ = 0;
  evidence_[kInstructions] = {};
  evidence_[kInstructions].method_lost = follows_baseline_ ? reason : "";
}

void Collector::count_with_callgrind() {
  gate::Evidence& evidence = evidence_[kInstructions];
  try {
    auto [result, dumps] =
        launcher_->run_profiled(spec_, count_pass({kInstructions}, CountMethod::Callgrind));
    Reading& reading = result.readings.at(0);
    if (std::ssize(dumps) != reading.calls + 1) {
      throw Error(
          fmt::format("Callgrind wrote {} dumps for {} calls", dumps.size(), reading.calls));
    }
    // The first dump is of the empty loop, whose cost is in each of the others too.
    Breakdown totals;
    double weight = -reading.calls;
    for (const std::string& dump : dumps) {
      for (const auto& [name, count] : profile::parse_callgrind(dump, "libdriftgate_shim")) {
        totals[name] += weight * count;
        reading.value += weight * count / reading.calls;
      }
      weight = 1;
    }
    reading.value = std::max(reading.value, 0.0);
    add(reading);
    if (evidence.measurement && evidence.measurement->samples.size() == 1) {
      evidence.measurement->breakdown = per_call(std::move(totals), reading);
    }
  } catch (const Error& error) {
    evidence.measurement.reset();
    evidence.failure = error.what();
  }
}

void Collector::add(const Reading& reading) {
  const Metric& metric = metric_named(reading.metric);
  gate::Evidence& evidence = evidence_[reading.metric];
  if (reading.status == ReadingStatus::Unavailable) {
    evidence.unavailable = reading.note;
    return;
  }
  if (!std::isfinite(reading.value) || reading.value < 0) {
    throw Error(fmt::format("the worker measured {} as {}", reading.metric, reading.value));
  }
  if (!evidence.measurement) {
    Measurement& first = evidence.measurement.emplace();
    first.metric = metric.name;
    first.unit = metric.unit;
    first.kind = metric.kind;
    first.method = reading.method;
    first.calls = reading.calls;
    if (!reading.sites.empty()) {
      first.breakdown = per_call(profile::by_function(reading.sites), reading);
    }
    if (metric.kind == MetricKind::Count) {  // Later processes must count the same calls.
      (metric.name == kInstructions ? instruction_calls_ : allocation_calls_) = reading.calls;
    }
  }
  Measurement& measurement = *evidence.measurement;
  measurement.samples.push_back(metric.kind == MetricKind::Time ? rounded(reading.value)
                                                                : reading.value);
  for (const auto& [name, nanoseconds] : reading.probes) {
    measurement.probes[name].push_back(rounded(nanoseconds));
  }
}

}  // namespace driftgate::runner
