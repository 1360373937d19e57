#include <valgrind/callgrind.h>

#include "worker/count/instruction_counter.h"
#include "worker/count/loaded_shim.h"

namespace driftgate::worker {
namespace {

[[gnu::noinline]] void dump_call(detail::Loop loop) {
  CALLGRIND_ZERO_STATS;
  loop(1);
  CALLGRIND_DUMP_STATS;
}

class CallgrindCounter final : public InstructionCounter {
 public:
  explicit CallgrindCounter(const Subject& subject) : subject_(&subject) {
    CALLGRIND_START_INSTRUMENTATION;
    dump_call(subject.empty);
  }

  void call() override {
    const std::uint64_t before = loaded_shim().totals().charged;
    dump_call(subject_->body);
    charged_ += loaded_shim().totals().charged - before;
    ++calls_;
  }

  protocol::Reading finish() override {
    CALLGRIND_STOP_INSTRUMENTATION;
    protocol::Reading reading =
        measured("instructions", static_cast<double>(charged_) / calls_, "callgrind", calls_);
    reading.charged = reading.value;
    return reading;
  }

 private:
  const Subject* subject_;
  int calls_ = 0;
  std::uint64_t charged_ = 0;
};

}  // namespace

std::unique_ptr<InstructionCounter> callgrind_counter(const Subject& subject) {
  return std::make_unique<CallgrindCounter>(subject);
}

}  // namespace driftgate::worker
