#include "worker/count/tally.h"

#include <cstdlib>

#include "worker/count/loaded_shim.h"

namespace driftgate::worker {
namespace {

using protocol::ReadingStatus;

/// An allocator that is linked into the executable comes before the shim.
bool allocations_reach_shim() {
  const std::uint64_t before = loaded_shim().totals().allocations;
  const std::unique_ptr<void, void (*)(void*)> from_c(std::malloc(1), std::free);
  const auto from_cpp = std::make_unique<char>();
  keep(from_c);
  keep(from_cpp);
  return loaded_shim().totals().allocations >= before + 2;
}

Better better_for(const Trigger& trigger) {
  constexpr std::array kByDeclaration{Better::Neither, Better::Lower, Better::Higher};
  return kByDeclaration.at(trigger.better());
}

}  // namespace

Tally::Tally() {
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

void Tally::end() {
  add_totals(1);
  ++calls_;
}

Readings Tally::readings(const protocol::RunPass& request) const {
  const auto per_call = [&](const std::string& metric, std::uint64_t total, const char* method) {
    return measured(metric, static_cast<double>(total) / calls_, method, calls_);
  };
  Readings readings;
  for (const auto& [metric, total] :
       {std::pair{"allocations", heap_.allocations}, {"allocated_bytes", heap_.allocated_bytes}}) {
    if (wants(request, metric)) {
      readings.push_back(
          allocations_reach_shim()
              ? per_call(metric, total, "shim")
              : unmeasured(
                    metric, ReadingStatus::Unavailable,
                    "the executable has an allocator of its own; link the cases without it"));
    }
  }
  for (const auto& [trigger, total] : counters_) {
    readings.push_back(per_call(std::string("counter.") + trigger->name(), total, "trigger"));
    readings.back().better = better_for(*trigger);
  }
  for (const std::string& metric : request.metrics) {
    if (metric.starts_with("counter.") &&
        std::ranges::count(readings, metric, &protocol::Reading::metric) == 0) {
      readings.push_back(unmeasured(metric, ReadingStatus::Undefined));
    }
  }
  return readings;
}

}  // namespace driftgate::worker
