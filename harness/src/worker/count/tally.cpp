#include "worker/count/tally.h"

#include <dlfcn.h>

#include <cstdlib>
#include <filesystem>

#include "worker/count/loaded_shim.h"

namespace driftgate::worker {
namespace {

using protocol::ReadingStatus;

/// Why allocations do not reach the shim, or "". An allocator that is linked into the executable
/// comes before it, and any allocator's `operator new` before the C++ library's.
std::string why_shim_is_bypassed() {
  const std::uint64_t before = loaded_shim().totals().allocations;
  const std::unique_ptr<void, void (*)(void*)> from_c(std::malloc(1), std::free);
  const auto from_cpp = std::make_unique<char>();
  keep(from_c);
  keep(from_cpp);
  if (loaded_shim().totals().allocations >= before + 2) {
    return "";
  }
  Dl_info owner{};
  ::dladdr(::dlsym(RTLD_DEFAULT, "_Znwm"), &owner);  // operator new
  const std::string file =
      std::filesystem::path(owner.dli_fname == nullptr ? "" : owner.dli_fname).filename();
  const char* preloaded = std::getenv("LD_PRELOAD");
  if (!file.empty() && preloaded != nullptr && std::string_view(preloaded).contains(file)) {
    return file + " is an allocator; take it out of LD_PRELOAD";
  }
  return "the executable has an allocator of its own; link the cases without it";
}

Better better_for(const Trigger& trigger) {
  constexpr std::array kByDeclaration{Better::Neither, Better::Lower, Better::Higher};
  return kByDeclaration.at(trigger.better());
}

}  // namespace

Tally::Tally() : bypassed_(why_shim_is_bypassed()) {
  for (const Trigger* trigger : triggers()) {
    counters_.push_back({trigger});
  }
}

void Tally::add_totals(std::uint64_t sign) {
  const shim::Totals now = loaded_shim().totals();
  heap_.allocations += sign * now.allocations;
  heap_.allocated_bytes += sign * now.allocated_bytes;
  for (Counted& counter : counters_) {
    counter.total += sign * counter.trigger->count();
  }
}

void Tally::begin() { add_totals(UINT64_MAX); }  // Minus one, in modular arithmetic.

void Tally::end(int calls) {
  add_totals(1);
  calls_ += calls;
}

Readings Tally::readings(const protocol::RunPass& request) const {
  const auto per_call = [&](const std::string& metric, std::uint64_t total, const char* method) {
    return measured(metric, static_cast<double>(total) / calls_, method, calls_);
  };
  Readings readings;
  for (const auto& [metric, total] :
       {std::pair{"allocations", heap_.allocations}, {"allocated_bytes", heap_.allocated_bytes}}) {
    if (wants(request, metric)) {
      readings.push_back(bypassed_.empty()
                             ? per_call(metric, total, "heap shim")
                             : unmeasured(metric, ReadingStatus::Unavailable, bypassed_));
    }
  }
  for (const auto& [trigger, total] : counters_) {
    readings.push_back(per_call(std::string("counter.") + trigger->name(), total, "trigger count"));
    readings.back().better = better_for(*trigger);
  }
  for (const std::string& metric : request.metrics) {
    if (metric.starts_with("counter.") &&
        std::ranges::count(readings, metric, &protocol::Reading::metric) == 0) {
      readings.push_back(unmeasured(metric, ReadingStatus::Withdrawn, "no trigger has this name"));
    }
  }
  return readings;
}

}  // namespace driftgate::worker
