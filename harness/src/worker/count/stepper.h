#pragma once

#include <driftgate/bench.h>

#include <cstdint>
#include <span>

#include "worker/count/code_map.h"

namespace driftgate::worker {

/// One executed instruction.
struct Step {
  std::uintptr_t address;
  std::uintptr_t stack;
};

struct SteppedCall {
  std::span<const Step> steps;  ///< Valid while the Stepper lives.
  std::uint64_t charged = 0;    ///< By the shim, for the calls that the stepped code made into it.
  bool cut_short = false;

  double instructions() const { return static_cast<double>(steps.size() + charged); }
};

/// Counts one thread's instructions by setting the x86 trap flag and taking a SIGTRAP after each.
/// It needs no privilege and no Valgrind, and costs microseconds an instruction. A body that
/// blocks SIGTRAP, as starting a thread does, is killed by it. One may exist at a time.
class Stepper {
 public:
  struct Options {
    std::uint64_t capacity;  ///< Steps, over all calls.
    /// Calls into the shim and into `skipped` run at full speed, and are not counted.
    AddressRange shim;
    std::vector<AddressRange> skipped;
    std::uint64_t (*charged)();
  };

  explicit Stepper(Options options);
  Stepper(const Stepper&) = delete;
  Stepper& operator=(const Stepper&) = delete;
  ~Stepper();

  /// Makes one call. After `most` steps it finishes uncounted. Never allocates.
  SteppedCall step(detail::Loop loop, std::uint64_t most);

 private:
  Options options_;
};

/// Adds a call's steps to `sites`, `weight` times over.
void add_sites(const SteppedCall& call, std::int64_t weight,
               std::map<std::uintptr_t, SiteCount>& sites);

}  // namespace driftgate::worker
