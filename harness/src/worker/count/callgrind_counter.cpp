#include <valgrind/callgrind.h>

#include "worker/count/instruction_counter.h"

namespace driftgate::worker {
namespace {

[[gnu::noinline]] void dump_call(detail::Loop loop) {
  CALLGRIND_ZERO_STATS;
  loop(1);
  CALLGRIND_DUMP_STATS;
}

class CallgrindCounter final : public InstructionCounter {
 public:
  CallgrindCounter(const Subject& subject, const protocol::RunPass& request)
      : subject_(&subject), wanted_(std::max(request.instruction_calls, 1)) {
    CALLGRIND_START_INSTRUMENTATION;
    dump_call(subject.empty);
  }

  bool wants_call() const override { return calls_ < wanted_; }

  void count_call() override {
    dump_call(subject_->body);
    ++calls_;
  }

  protocol::Reading finish(double charged) override {
    CALLGRIND_STOP_INSTRUMENTATION;
    protocol::Reading reading;
    reading.method = "callgrind";
    reading.calls = calls_;
    reading.charged = charged / calls_;
    reading.value = reading.charged;
    return reading;
  }

 private:
  const Subject* subject_;
  int wanted_;
  int calls_ = 0;
};

}  // namespace

std::unique_ptr<InstructionCounter> callgrind_counter(const Subject& subject,
                                                      const protocol::RunPass& request) {
  return std::make_unique<CallgrindCounter>(subject, request);
}

}  // namespace driftgate::worker
