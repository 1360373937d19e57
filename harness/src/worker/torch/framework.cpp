#include <ATen/Context.h>
#include <ATen/Parallel.h>
#include <ATen/record_function.h>
#include <c10/core/CPUAllocator.h>
#include <torch/version.h>

#include <algorithm>
#include <chrono>
#include <limits>
#include <mutex>
#include <unordered_map>
#include <utility>

#include "worker/backends.h"

namespace driftgate::worker {
namespace {

void prepare(int threads, int interop_threads) {
  at::set_num_threads(threads);
  if (interop_threads != 0) {
    at::set_num_interop_threads(interop_threads);
  }
  at::manual_seed(0);
}

/// Times the operators of all threads for as long as it lives. libtorch's callbacks carry no state
/// of their own, so there is one at a time.
class OperatorWatch {
 public:
  explicit OperatorWatch(const Work& finish) {
    before_reading = &finish;
    handle_ = at::addGlobalCallback(
        at::RecordFunctionCallback(enter, leave).scopes({at::RecordScope::FUNCTION}));
  }
  OperatorWatch(const OperatorWatch&) = delete;
  OperatorWatch& operator=(const OperatorWatch&) = delete;
  ~OperatorWatch() { at::removeCallback(handle_); }

  static std::vector<OperatorUse> take() {
    const std::scoped_lock lock(mutex);
    std::vector<OperatorUse> all;
    for (auto& [name, use] : std::exchange(uses, {})) {
      use.name = name;
      all.push_back(std::move(use));
    }
    return all;
  }

 private:
  struct Call : at::ObserverContext {
    const at::RecordFunction* function = nullptr;
    Call* caller = nullptr;
    double start = 0;
    double in_callees = 0;
  };

  static double now() {
    (*before_reading)();
    const auto time = std::chrono::steady_clock::now().time_since_epoch();
    return std::chrono::duration<double, std::nano>(time).count();
  }

  static std::unique_ptr<at::ObserverContext> enter(const at::RecordFunction& function) {
    auto call = std::make_unique<Call>();
    call->function = &function;
    call->caller = std::exchange(innermost, call.get());
    call->start = now();
    return call;
  }

  static void leave(const at::RecordFunction& function, at::ObserverContext* context) {
    const Call& call = *static_cast<Call*>(context);
    const double total = now() - call.start;
    const std::scoped_lock lock(mutex);
    OperatorUse& use = uses[function.name()];
    use.calls += 1;
    use.own += total - call.in_callees;
    const Call* outer = call.caller;
    while (outer != nullptr && std::string_view(outer->function->name()) != function.name()) {
      outer = outer->caller;
    }
    use.total += outer == nullptr ? total : 0;  // One overload often calls another.
    innermost = call.caller;
    if (call.caller != nullptr) {
      call.caller->in_callees += now() - call.start;
    }
  }

  static inline std::mutex mutex;
  static inline std::map<std::string, OperatorUse> uses;
  static inline const Work* before_reading = nullptr;
  static inline thread_local Call* innermost = nullptr;
  at::CallbackHandle handle_;
};

std::vector<OperatorUse> operators(const Work& work, const Work& finish) {
  const OperatorWatch watch(finish);
  work();
  return OperatorWatch::take();
}

/// Stands in front of libtorch's CPU allocator, from its first use to the end of the process.
class CountingAllocator final : public c10::Allocator {
 public:
  static CountingAllocator& installed() {
    static auto* const one = new CountingAllocator;
    return *one;
  }

  c10::DataPtr allocate(std::size_t bytes) override {
    void* data = behind_->raw_allocate(bytes);
    const std::scoped_lock lock(mutex_);
    held_ += sizes_[data] = bytes;
    peak_ = std::max(peak_, held_);
    return {data, data, release, c10::Device(c10::kCPU)};
  }
  c10::DeleterFnPtr raw_deleter() const override { return release; }
  void copy_data(void* to, const void* from, std::size_t bytes) const override {
    default_copy_data(to, from, bytes);
  }

  std::pair<double, double> watch(const Work& work) {
    std::unique_lock lock(mutex_);
    const std::size_t before = peak_ = held_;
    lock.unlock();
    work();
    lock.lock();
    return {before, peak_ - before};
  }

 private:
  CountingAllocator() { c10::SetCPUAllocator(this, std::numeric_limits<std::uint8_t>::max()); }

  static void release(void* data) {
    CountingAllocator& self = installed();
    const std::scoped_lock lock(self.mutex_);
    if (const auto entry = self.sizes_.extract(data)) {
      self.held_ -= entry.mapped();
    }
    self.behind_->raw_deallocate(data);
  }

  c10::Allocator* behind_ = c10::GetCPUAllocator();
  std::mutex mutex_;
  std::unordered_map<void*, std::size_t> sizes_;
  std::size_t held_ = 0;
  std::size_t peak_ = 0;
};

std::pair<double, double> memory(const Work& work) {
  return CountingAllocator::installed().watch(work);
}

}  // namespace

Framework torch_framework() {
  return {DRIFTGATE_TORCH_FLAVOUR, TORCH_VERSION, prepare, operators, memory};
}

}  // namespace driftgate::worker
