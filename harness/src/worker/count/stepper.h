#pragma once

#include <driftgate/bench.h>

#include <array>
#include <cstdint>
#include <span>

#include "worker/count/code_map.h"

namespace driftgate::worker {

/// Counts one thread's instructions by setting the x86 trap flag and taking a SIGTRAP after each.
/// It needs no privilege and no Valgrind, and costs microseconds an instruction. A body that
/// blocks SIGTRAP, as starting a thread does, is killed by it. One may exist at a time.
class Stepper {
 public:
  /// Calls into the `skipped` ranges run at full speed and are not counted.
  Stepper(std::uint64_t budget, std::array<AddressRange, 2> skipped);
  Stepper(const Stepper&) = delete;
  Stepper& operator=(const Stepper&) = delete;
  ~Stepper();

  /// Makes one call, and returns the address of each instruction that it executed. When the
  /// budget is spent the call finishes uncounted. Never allocates.
  std::span<const std::uintptr_t> step(detail::Loop loop);

  bool over_budget() const;

  struct State;

 private:
  State* state_;
};

}  // namespace driftgate::worker
