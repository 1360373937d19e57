#include "worker/count/count_pass.h"

#include <cstdlib>
#include <memory>
#include <optional>

#include "core/measurement.h"
#include "worker/count/call_budget.h"
#include "worker/count/callgrind_counter.h"
#include "worker/count/engine_counter.h"
#include "worker/count/loaded_shim.h"
#include "worker/count/tally.h"
#include "worker/gpu/hardware_counters.h"
#include "worker/sampler.h"

namespace driftgate::worker {
namespace {

using protocol::CountMethod;

constexpr int kMostCalls = 1 << 19;
/// Where each call has to be counted by itself, or the instructions are not known.
constexpr int kMostSeparateCalls = 1 << 12;

double steady_seconds() { return steady_nanoseconds() / 1e9; }

bool wants_host_counts(const protocol::RunPass& request) {
  return !std::ranges::all_of(request.metrics,
                              [](const std::string& metric) { return metric.starts_with("gpu."); });
}

/// Makes one more call, to list the libtorch operators in it.
void add_operators(const Subject& subject, protocol::Reading& reading) {
  if (subject.framework != nullptr) {
    subject.prepare();
    Breakdown& calls = reading.breakdowns[kByOperator];
    for (const OperatorUse& use : subject.framework->operators([&] { subject.body(1); }, [] {})) {
      calls[use.name] = use.calls;
    }
  }
}

/// Makes a body's calls, and counts all that happens on the host meanwhile.
class HostCounts {
 public:
  HostCounts(const Subject& subject, const protocol::RunPass& request)
      : subject_(&subject), request_(&request) {
    const HarnessHeap heap;
    if (request.method == CountMethod::Engine) {
      engine_.emplace(subject, request.explain);
    }
  }

  Readings measure() {
    start_afresh();
    count(1);
    const protocol::Reading first = first_call();

    // Caches and plans are still being built in the next two calls, so they are left out, unless
    // the body is so slow that they are all that it gets.
    start_afresh();
    count(1);
    const double before_last = steady_seconds();
    count(1);
    const Spent two{.calls = kFewestCalls, .seconds = 2 * (steady_seconds() - before_last)};
    if (!are_all(two)) {
      start_afresh();
      count_doubling();
    }

    const HarnessHeap heap;
    Readings all;
    natively([&] {
      all = readings();
      explain(all);
    });
    if (wants(*request_, kFirstCall)) {
      all.push_back(first);
    }
    return all;
  }

 private:
  void natively(const Work& work) const { engine_ ? engine_->run_natively(work) : work(); }

  void start_afresh() {
    const HarnessHeap heap;
    if (engine_) {
      engine_->settle();
      engine_->clear();
    }
    tally_ = std::make_unique<Tally>();
    calls_ = 0;
    started_ = steady_seconds();
  }

  void count(int calls) {
    const bool separately = subject_->needs_preparing() || subject_->gpu != nullptr;
    const int together = separately ? 1 : calls;
    for (int made = 0; made < calls; made += together) {
      subject_->prepare();
      subject_->finish();
      if (engine_) {
        engine_->settle();
      }
      tally_->begin();
      engine_ ? engine_->count(together) : subject_->body(together);
      tally_->end(together);
      subject_->finish();
      subject_->alive();
    }
    if (engine_) {
      engine_->subtract_overhead(together, calls / together);
    }
    calls_ += calls;
  }

  void count_doubling() {
    const auto totals = [&] { return engine_ ? engine_->totals() : engine::Totals{}; };
    const engine::Totals before = totals();
    for (count(2 * kFewestCalls);; count(calls_)) {
      const engine::Totals now = totals();
      if (are_all({calls_, static_cast<double>(now.executed - before.executed),
                   steady_seconds() - started_,
                   (now.cache_used - before.cache_used) / (1 - before.cache_used)})) {
        return;
      }
    }
  }

  /// Whether the calls so far are all that this pass makes.
  bool are_all(const Spent& spent) const {
    if (request_->calls != 0) {
      return spent.calls >= request_->calls ||
             (spent.seconds > kCountingSeconds / 2 && has_surely_regressed());
    }
    const bool many = engine_ && !subject_->needs_preparing() && subject_->gpu == nullptr;
    return are_enough(spent, many ? kMostCalls : kMostSeparateCalls, request_->preferred_calls);
  }

  /// The two calls that are usually left out prove nothing about the later ones.
  bool has_surely_regressed() const {
    const HarnessHeap heap;
    return calls_ > kFewestCalls && std::ranges::any_of(readings(), [&](const auto& reading) {
             const auto ceiling = request_->ceilings.find(reading.metric);
             return ceiling != request_->ceilings.end() &&
                    reading.value * calls_ >
                        ceiling->second * static_cast<double>(subject_->samples) * request_->calls;
           });
  }

  protocol::Reading first_call() const {
    const HarnessHeap heap;
    protocol::Reading reading = unavailable(kFirstCall);
    if (engine_) {
      natively([&] {
        reading = engine_->instructions(kFirstCall, 1);
        if (request_->explain && wants(*request_, kFirstCall)) {
          engine_->add_sites(reading, false);
        }
      });
    }
    // What only the first call does, such as running a static program, costs only this metric.
    if (reading.status == protocol::ReadingStatus::Failed) {
      reading.status = protocol::ReadingStatus::Withdrawn;
    }
    return reading;
  }

  static protocol::Reading unavailable(const std::string& metric) {
    return unmeasured(metric, protocol::ReadingStatus::Withdrawn,
                      "only the counting engine, on x86-64, measures it");
  }

  Readings readings() const {
    Readings all = tally_->readings(*request_);
    if (engine_ && wants(*request_, "instructions")) {
      all.push_back(engine_->instructions("instructions", calls_));
    }
    if (wants(*request_, "syscalls")) {
      all.push_back(engine_ ? engine_->system_calls(calls_) : unavailable("syscalls"));
    }
    for (protocol::Reading& reading : all) {
      reading.may_see_time = engine_ && engine_->totals().may_see_time;
      reading.seconds = steady_seconds() - started_;
    }
    return all;
  }

  void explain(Readings& all) const {
    const auto instructions = std::ranges::find(all, "instructions", &protocol::Reading::metric);
    if (engine_ && request_->explain && instructions != all.end()) {
      engine_->add_sites(*instructions, true);
      add_operators(*subject_, *instructions);
    }
  }

  const Subject* subject_;
  const protocol::RunPass* request_;
  std::optional<EngineCounter> engine_;
  std::unique_ptr<Tally> tally_;
  int calls_ = 0;
  double started_ = 0;
};

}  // namespace

void prepare_for_counting(const protocol::RunPass& request) {
  if (request.method == CountMethod::Engine) {
    EngineCounter::follow_children();
  } else {
    ::unsetenv("LD_PRELOAD");  // Programs that the case starts are not counted.
  }
  loaded_shim().use_case_heap(true);
}

Readings count_pass(const Subject& subject, const protocol::RunPass& request) {
  if (request.method == CountMethod::Callgrind) {
    protocol::Reading reading = count_with_callgrind(subject, request.calls);
    if (request.explain) {
      add_operators(subject, reading);
    }
    return {reading};
  }
  if (wants_host_counts(request)) {
    return HostCounts(subject, request).measure();
  }
  subject.warm_up();
  return read_gpu_counters(subject, request);
}

}  // namespace driftgate::worker
