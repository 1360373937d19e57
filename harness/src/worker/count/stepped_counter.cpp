#include <sys/auxv.h>

#include <bit>
#include <chrono>
#include <ctime>
#include <thread>

#include "worker/count/instruction_counter.h"
#include "worker/count/stepper.h"

namespace driftgate::worker {
namespace {

/// Small bodies are counted over several calls, so that a cost that comes every few calls is seen.
constexpr std::uint64_t kWindowTraps = 32'768;
constexpr std::uint64_t kMaxCalls = 64;

std::int64_t cpu_nanoseconds(clockid_t clock) {
  timespec time{};
  ::clock_gettime(clock, &time);
  return (time.tv_sec * 1'000'000'000) + time.tv_nsec;
}

/// Notices CPU time on any other thread during its life. The thread's interval encloses the
/// process's, so a process with one active thread always has the smaller figure.
class OtherThreads {
 public:
  bool ran() const {
    const std::int64_t process = cpu_nanoseconds(CLOCK_PROCESS_CPUTIME_ID) - process_;
    return process > cpu_nanoseconds(CLOCK_THREAD_CPUTIME_ID) - thread_;
  }

 private:
  std::int64_t thread_ = cpu_nanoseconds(CLOCK_THREAD_CPUTIME_ID);
  std::int64_t process_ = cpu_nanoseconds(CLOCK_PROCESS_CPUTIME_ID);
};

/// The kernel books a thread's time when it stops running, and a pool needs a moment to stop.
void let_other_threads_settle() { std::this_thread::sleep_for(std::chrono::milliseconds(2)); }

std::array<AddressRange, 2> skipped_code(const void* shim) {
  // The vDSO's clocks retry when a timer tick interrupts them, which stepping makes likely.
  const CodeMap code;
  return {code.extent_at(reinterpret_cast<std::uintptr_t>(shim)),
          code.extent_at(::getauxval(AT_SYSINFO_EHDR))};
}

class SteppedCounter final : public InstructionCounter {
 public:
  SteppedCounter(const Subject& subject, const protocol::RunPass& request, const void* shim)
      : subject_(&subject),
        wanted_(request.instruction_calls),
        stepper_(request.trap_budget, skipped_code(shim)),
        overhead_(stepper_.step(subject.empty)) {}

  bool wants_call() const override {
    return !stepper_.over_budget() && !other_threads_ && (wanted_ == 0 || calls_ < wanted_);
  }

  void count_call() override {
    if (calls_ == 0 || subject_->reset) {
      let_other_threads_settle();
    }
    const OtherThreads others;
    const auto trace = stepper_.step(subject_->body);
    if (wanted_ == 0) {
      wanted_ = static_cast<int>(std::bit_floor(
          std::clamp<std::uint64_t>(kWindowTraps / (trace.size() + 1), 1, kMaxCalls)));
    }
    trace_ = {calls_ == 0 ? trace.data() : trace_.data(), trace_.size() + trace.size()};
    if (++calls_ == wanted_) {
      let_other_threads_settle();
    }
    other_threads_ = others.ran();
  }

  protocol::Reading finish(double charged) override {
    std::map<std::uintptr_t, std::int64_t> counts;
    for (const std::uintptr_t address : trace_) {
      ++counts[address];
    }
    for (const std::uintptr_t address : overhead_) {
      counts[address] -= calls_;
    }
    const double stepped =
        static_cast<double>(trace_.size()) - (static_cast<double>(overhead_.size()) * calls_);

    protocol::Reading reading;
    reading.method = "step";
    reading.calls = wanted_;
    reading.charged = charged / wanted_;
    reading.value = std::max(stepped + charged, 0.0) / wanted_;
    if (stepper_.over_budget()) {
      reading.status = protocol::ReadingStatus::OverBudget;
    } else if (other_threads_) {
      reading.status = protocol::ReadingStatus::OtherThreads;
    } else {
      reading.sites = CodeMap().locate(counts);
    }
    return reading;
  }

 private:
  const Subject* subject_;
  int wanted_;
  int calls_ = 0;
  bool other_threads_ = false;
  Stepper stepper_;
  std::span<const std::uintptr_t> overhead_;
  std::span<const std::uintptr_t> trace_;
};

}  // namespace

std::unique_ptr<InstructionCounter> stepped_counter(const Subject& subject,
                                                    const protocol::RunPass& request,
                                                    const void* shim) {
  return std::make_unique<SteppedCounter>(subject, request, shim);
}

}  // namespace driftgate::worker
