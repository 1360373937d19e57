#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <csignal>

#include "profile/callgrind.h"
#include "profile/names.h"
#include "profile/symbols.h"
#include "runner/collector.h"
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
/// Callgrind counts as many calls as fit into this many instructions.
constexpr double kCallgrindWindow = 16e6;
constexpr double kMaxCallgrindCalls = 64;

/// Adds `totals`, which are over all the counted calls, to the reading's breakdowns.
void attach(const profile::Profile& totals, Reading& reading) {
  Breakdown& own = reading.breakdowns[kByFunction];
  Breakdown& inclusive = reading.breakdowns[kByFunctionInclusive];
  for (const auto& [name, count] : totals.own) {
    if (count > 0) {
      own[name] = count / reading.calls;
      // Functions that share a name may call each other, and are then counted more than once.
      inclusive[name] = std::min((count + totals.called.at(name)) / reading.calls, reading.value);
    }
  }
  if (reading.charged > 0) {
    own[profile::kChargedPart] = inclusive[profile::kChargedPart] = reading.charged;
  }
}

class CountCollector final : public Collector {
 public:
  using Collector::Collector;

  void follow(const gate::Expectation& expected, bool refreshing) override {
    if (!expected.baseline || expected.metric->name.starts_with("gpu.")) {
      return;
    }
    const Measurement& baseline = *expected.baseline;
    if (baseline.method != "callgrind") {
      calls_ = baseline.calls;
    }
    if (baseline.metric == kInstructions && !refreshing) {
      follows_baseline_ = true;
      stepping_ = baseline.method == "step";
      callgrind_calls_ = stepping_ ? 0 : baseline.calls;
      // Enough that an overrun is beyond the threshold, and soon over however bad the regression.
      const double allowed = expected.limits.threshold.around(baseline.value());
      trap_budget_ = std::min(2 * (kStepLimit + allowed), kMaxTrapBudget);
    }
  }

  void sample(std::vector<std::string> metrics) override {
    const bool instructions = std::ranges::count(metrics, kInstructions) != 0;
    const bool stepped = instructions && stepping_ && step(metrics);
    std::erase(metrics, kInstructions);
    if (!stepped && !metrics.empty()) {
      absorb(launcher().run(spec(), pass_for(metrics, CountMethod::None)));
    }
    if (instructions && !stepping_ && spec().on_gpu()) {
      book()[kInstructions].withdrawn = why_not_stepped_;  // CUDA does not run under Valgrind.
    } else if (instructions && !stepping_) {
      try {
        book().add(count_with_callgrind());
      } catch (const Error& error) {
        book()[kInstructions].failure = error.what();
      }
    }
  }

 private:
  protocol::RunPass pass_for(std::vector<std::string> metrics, CountMethod method) const {
    protocol::RunPass pass;
    pass.kind = protocol::PassKind::Count;
    pass.metrics = std::move(metrics);
    pass.explain = !book()[kInstructions].measurement;
    pass.method = method;
    pass.calls = method == CountMethod::Callgrind ? std::max(callgrind_calls_, 1) : calls_;
    pass.trap_budget = static_cast<std::uint64_t>(trap_budget_);
    return pass;
  }

  void absorb(const protocol::PassResult& result) {
    for (const Reading& reading : result.readings) {
      if (calls_ == 0 && !reading.metric.starts_with("gpu.")) {
        calls_ = reading.calls;  // Later processes must count the same calls.
      }
    }
    book().add(result);
  }

  /// Returns whether the metrics other than `instructions` got their samples.
  bool step(const std::vector<std::string>& metrics) {
    const protocol::RunPass pass = pass_for(metrics, CountMethod::Step);
    protocol::PassResult result;
    try {
      int attempts = follows_baseline_ ? kStepAttempts : 1;
      do {
        result = launcher().run(spec(), pass);
      } while (--attempts > 0 && std::ranges::count(result.readings, ReadingStatus::OtherThreads,
                                                    &Reading::status) != 0);
    } catch (const WorkerDied& died) {
      if (!died.killed_by(SIGTRAP)) {
        throw;
      }
      give_up_stepping("the body starts a thread or blocks signals, so it cannot be stepped");
      return false;
    }
    const auto count = std::ranges::find(result.readings, kInstructions, &Reading::metric);
    if (count != result.readings.end() && !is_usable(*count)) {
      result.readings.erase(count);
    } else if (count != result.readings.end() && pass.explain) {
      attach(profile::by_function(count->sites), *count);
    }
    absorb(result);
    return true;
  }

  bool is_usable(const Reading& count) {
    if (count.status == ReadingStatus::OverBudget) {
      give_up_stepping("the body is too long to step");
      book()[kInstructions].at_least = count.value / static_cast<double>(count.samples);
    } else if (count.status == ReadingStatus::OtherThreads) {
      give_up_stepping("the body does work on other threads, which stepping cannot see");
    }
    return stepping_;
  }

  void give_up_stepping(const std::string& reason) {
    stepping_ = false;
    why_not_stepped_ = reason;
    book()[kInstructions] = {};
    book()[kInstructions].method_lost = follows_baseline_ ? reason : "";
  }

  Reading count_with_callgrind() {
    Reading reading = run_callgrind();
    if (callgrind_calls_ == 0) {
      const double fitting = kCallgrindWindow / std::max(reading.value - reading.charged, 1.0);
      callgrind_calls_ = static_cast<int>(
          std::bit_floor(static_cast<unsigned>(std::clamp(fitting, 1.0, kMaxCallgrindCalls))));
      if (callgrind_calls_ > 1) {
        return run_callgrind();
      }
    }
    return reading;
  }

  Reading run_callgrind() const {
    auto run =
        launcher().run_under_callgrind(spec(), pass_for({kInstructions}, CountMethod::Callgrind));
    Reading reading = run.result.readings.at(0);
    if (run.dumps.size() != 2 && std::ssize(run.dumps) != reading.calls + 1) {
      throw Error(
          fmt::format("Callgrind wrote {} dumps for {} calls", run.dumps.size(), reading.calls));
    }
    // The first dump is of the empty loop, whose cost is in each of the others too.
    profile::Profile totals;
    double weight = 1 - static_cast<double>(run.dumps.size());
    for (const std::string& dump : run.dumps) {
      totals.add(profile::parse_callgrind(read_file(dump), "libdriftgate_shim"), weight);
      std::filesystem::remove(dump);
      weight = 1;
    }
    for (const auto& [name, count] : totals.own) {
      reading.value += count / reading.calls;
    }
    reading.value = std::max(reading.value, 0.0);
    attach(totals, reading);
    return reading;
  }

  bool stepping_ = this_host().architecture == "x86_64";
  std::string why_not_stepped_ = "only x86-64 code can be stepped";
  bool follows_baseline_ = false;
  int calls_ = 0;  ///< For every count but Callgrind's. 0: not chosen yet.
  int callgrind_calls_ = 0;
  double trap_budget_ = kStepLimit;
};

}  // namespace

std::unique_ptr<Collector> count_collector(Launcher& launcher, const CaseSpec& spec,
                                           EvidenceBook& book) {
  return std::make_unique<CountCollector>(launcher, spec, book);
}

}  // namespace driftgate::runner
