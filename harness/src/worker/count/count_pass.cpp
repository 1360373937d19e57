#include "worker/count/count_pass.h"

#include <cstdlib>

#include "core/measurement.h"
#include "worker/count/callgrind_counter.h"
#include "worker/count/loaded_shim.h"
#include "worker/count/stepped_counter.h"
#include "worker/count/tally.h"
#include "worker/count/thread_watch.h"
#include "worker/gpu/hardware_counters.h"
#include "worker/sampler.h"

namespace driftgate::worker {
namespace {

using protocol::CountMethod;

/// Counts are means over this many calls, so that a cost that comes every few calls is in them.
constexpr int kCalls = 64;
constexpr int kSlowCalls = 4;
constexpr double kSlowCallNs = 2e6;
/// Unmeasured calls before those. They let a rehearsal's copy of the process warm its caches.
constexpr int kLeadIn = 8;

template <class T>
T on_harness_heap() {
  const HarnessHeap heap;
  return T();
}

/// One run of calls, and all that watches it.
class Window {
 public:
  /// Makes one more unmeasured call, to learn what the body is like.
  Window(const Subject& subject, const protocol::RunPass& request)
      : subject_(&subject), request_(&request) {
    watched_call(true, [&] {
      const double start = steady_nanoseconds();
      subject.body(1);
      is_quick_ = steady_nanoseconds() - start < kSlowCallNs;
    });
    calls_ = is_quick_ ? kCalls : kSlowCalls;
    calls_ = request.calls != 0 ? request.calls : calls_;
  }

  Readings measure() {
    const int lead_in = calls_ == kCalls ? kLeadIn : 0;
    const auto counter = make_counter(lead_in);
    for (int call = 0; call < lead_in; ++call) {
      subject_->call();
    }
    for (int call = 0; call < calls_; ++call) {
      watched_call(call == 0 || subject_->reset, [&] {
        tally_.begin();
        counter ? counter->call() : subject_->body(1);
        tally_.end();
      });
    }

    Readings readings = tally_.readings(*request_);
    if (is_stepped() && (!counter || threads_.saw_work() || threads_.has_new_thread())) {
      readings.push_back(unmeasured("instructions", protocol::ReadingStatus::OtherThreads));
    } else if (counter) {
      readings.push_back(counter->finish());
    }
    return readings;
  }

 private:
  bool is_stepped() const { return request_->method == CountMethod::Step; }

  template <class Call>
  void watched_call(bool settle, Call call) {
    subject_->prepare();
    subject_->finish();
    threads_.begin(settle && is_stepped());
    call();
    threads_.end();
    subject_->finish();
    subject_->alive();
  }

  std::unique_ptr<SteppedCounter> make_counter(int lead_in) const {
    const HarnessHeap heap;
    if (!is_stepped() || threads_.saw_work()) {
      return nullptr;
    }
    // CUDA does not survive a fork.
    const bool can_rehearse = is_quick_ && lead_in != 0 && subject_->gpu == nullptr;
    return std::make_unique<SteppedCounter>(
        *subject_,
        can_rehearse ? rehearse(*subject_, lead_in, calls_)
                     : std::vector<Outlook>(static_cast<std::size_t>(calls_)),
        request_->trap_budget);
  }

  const Subject* subject_;
  const protocol::RunPass* request_;
  ThreadWatch threads_ = on_harness_heap<ThreadWatch>();
  Tally tally_ = on_harness_heap<Tally>();
  bool is_quick_ = false;
  int calls_ = 0;
};

}  // namespace

void start_fresh_heap() {
  ::unsetenv("LD_PRELOAD");  // Programs that the case starts are not counted.
  loaded_shim().use_case_heap(true);
}

Readings count_pass(const Subject& subject, const protocol::RunPass& request) {
  // Callgrind's process counts nothing else, so that the other figures outlive a change of method.
  Readings readings;
  if (request.method == CountMethod::Callgrind) {
    readings = {count_with_callgrind(subject, request.calls)};
  } else {
    subject.warm_up();
    readings = Window(subject, request).measure();
  }
  const auto instructions = std::ranges::find(readings, "instructions", &protocol::Reading::metric);
  if (request.explain && subject.framework != nullptr && instructions != readings.end()) {
    subject.prepare();
    Breakdown& calls = instructions->breakdowns[kByOperator];
    for (const OperatorUse& use : subject.framework->operators([&] { subject.body(1); }, [] {})) {
      calls[use.name] = use.calls;
    }
  }
  if (subject.gpu != nullptr) {
    std::ranges::move(read_gpu_counters(subject, request), std::back_inserter(readings));
  }
  return readings;
}

}  // namespace driftgate::worker
