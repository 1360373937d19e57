#include <ATen/Context.h>
#include <ATen/Parallel.h>
#include <ATen/record_function.h>
#include <torch/version.h>

#include <mutex>
#include <utility>

#include "worker/backends.h"

namespace driftgate::worker {
namespace {

void prepare(int threads) {
  at::set_num_threads(threads);
  at::manual_seed(0);
}

std::map<std::string, double> operators(const Work& work) {
  static std::mutex mutex;
  static std::map<std::string, double> calls;
  const auto count = [](const at::RecordFunction& call) -> std::unique_ptr<at::ObserverContext> {
    const std::scoped_lock lock(mutex);
    calls[call.name()] += 1;
    return nullptr;
  };
  struct Observer {
    at::CallbackHandle handle;
    ~Observer() { at::removeCallback(handle); }
  } const observer{
      at::addGlobalCallback(at::RecordFunctionCallback(count).scopes({at::RecordScope::FUNCTION}))};
  work();
  const std::scoped_lock lock(mutex);
  return std::exchange(calls, {});
}

}  // namespace

Framework torch_framework() { return {DRIFTGATE_TORCH_FLAVOUR, TORCH_VERSION, prepare, operators}; }

}  // namespace driftgate::worker
