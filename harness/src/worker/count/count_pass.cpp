#include "worker/count/count_pass.h"

#include <dlfcn.h>

#include <cstdlib>

#include "core/error.h"
#include "worker/count/instruction_counter.h"
#include "worker/sampler.h"
#include "worker/shim/shim.h"

namespace driftgate::worker {
namespace {

/// Enough for caches and lazily built plans that fill on a second or third use.
constexpr int kWarmUpCalls = 3;
constexpr int kAllocationCalls = 64;
constexpr int kSlowAllocationCalls = 4;
constexpr double kSlowCallNs = 2e6;

const shim::Interface& loaded_shim() {
  const void* found = ::dlsym(RTLD_DEFAULT, shim::kInterfaceSymbol);
  if (found == nullptr) {
    throw Error("the counting shim was not preloaded; is the executable linked statically?");
  }
  return *static_cast<const shim::Interface*>(found);
}

/// An allocator that is linked into the executable comes before the shim.
bool allocations_reach(const shim::Interface& shim) {
  const std::uint64_t before = shim.totals().allocations;
  const std::unique_ptr<void, void (*)(void*)> from_c(std::malloc(1), std::free);
  const auto from_cpp = std::make_unique<char>();
  keep(from_c);
  keep(from_cpp);
  return shim.totals().allocations >= before + 2;
}

/// Returns the nanoseconds of the last call.
double warm_up(const Subject& subject) {
  double start = 0;
  for (int i = 0; i < kWarmUpCalls; ++i) {
    start = steady_nanoseconds();
    subject.call();
  }
  return steady_nanoseconds() - start;
}

std::unique_ptr<InstructionCounter> counter_for(const Subject& subject,
                                                const protocol::RunPass& request,
                                                const shim::Interface& shim) {
  if (request.method == protocol::CountMethod::Step) {
    return stepped_counter(subject, request, &shim);
  }
  if (request.method == protocol::CountMethod::Callgrind) {
    return callgrind_counter(subject, request);
  }
  return nullptr;
}

protocol::Reading heap_reading(const char* metric, std::uint64_t total, int calls, bool seen) {
  protocol::Reading reading;
  reading.metric = metric;
  reading.method = "shim";
  reading.calls = calls;
  reading.value = static_cast<double>(total) / calls;
  if (!seen) {
    reading.status = protocol::ReadingStatus::Unavailable;
    reading.note = "the executable has an allocator of its own; link the cases without it";
  }
  return reading;
}

}  // namespace

void start_fresh_heap() {
  ::unsetenv("LD_PRELOAD");  // Programs that the case starts are not counted.
  loaded_shim().start_fresh_heap();
}

Readings count_pass(const Subject& subject, const protocol::RunPass& request) {
  const shim::Interface& shim = loaded_shim();
  const double call_ns = warm_up(subject);
  int allocation_calls = 0;
  if (wants(request, "allocations") || wants(request, "allocated_bytes")) {
    const int chosen = call_ns > kSlowCallNs ? kSlowAllocationCalls : kAllocationCalls;
    allocation_calls = request.allocation_calls != 0 ? request.allocation_calls : chosen;
  }

  // Both windows open at the same call, so neither figure depends on whether the other is wanted.
  const auto counter = counter_for(subject, request, shim);
  shim::Totals sum{};
  for (int call = 0;; ++call) {
    const bool counted = counter && counter->wants_call();
    if (!counted && call >= allocation_calls) {
      break;
    }
    subject.prepare();
    const shim::Totals before = shim.totals();
    if (counted) {
      counter->count_call();
    } else {
      subject.body(1);
    }
    const shim::Totals after = shim.totals();
    if (counted) {
      sum.charged += after.charged - before.charged;
    }
    if (call < allocation_calls) {
      sum.allocations += after.allocations - before.allocations;
      sum.allocated_bytes += after.allocated_bytes - before.allocated_bytes;
    }
    subject.alive();
  }

  Readings readings;
  if (counter) {
    readings.push_back(counter->finish(static_cast<double>(sum.charged)));
    readings.back().metric = "instructions";
  }
  const bool seen = allocations_reach(shim);
  for (const auto& [metric, total] :
       {std::pair{"allocations", sum.allocations}, {"allocated_bytes", sum.allocated_bytes}}) {
    if (wants(request, metric)) {
      readings.push_back(heap_reading(metric, total, allocation_calls, seen));
    }
  }
  return readings;
}

}  // namespace driftgate::worker
