#pragma once

#include <driftgate/counters.h>

#include "worker/pass.h"
#include "worker/shim/shim.h"

namespace driftgate::worker {

/// Adds up the allocations and the triggers of some calls, on all threads.
class Tally {
 public:
  Tally();

  /// These two go round some calls, and never allocate.
  void begin();
  void end(int calls);

  /// The heap metrics that `request` asks for, and every counter, whether asked for or not: a
  /// library that the setup loaded may have brought some.
  Readings readings(const protocol::RunPass& request) const;

 private:
  struct Counted {
    const Trigger* trigger;
    std::uint64_t total = 0;
  };

  void add_totals(std::uint64_t sign);

  std::string bypassed_;  ///< Why allocations cannot be counted.
  std::vector<Counted> counters_;
  shim::Totals heap_{};
  int calls_ = 0;
};

}  // namespace driftgate::worker
