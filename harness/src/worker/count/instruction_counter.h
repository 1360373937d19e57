#pragma once

#include <memory>

#include "worker/count/rehearsal.h"
#include "worker/pass.h"

namespace driftgate::worker {

/// One way to count the instructions of a run of calls.
class InstructionCounter {
 public:
  virtual ~InstructionCounter() = default;

  /// Makes the next call, counted or not. Never allocates.
  virtual void call() = 0;

  /// The mean for one call.
  virtual protocol::Reading finish() = 0;
};

/// For as many calls as `outlook` has.
std::unique_ptr<InstructionCounter> stepped_counter(const Subject& subject,
                                                    std::vector<Outlook> outlook,
                                                    std::uint64_t trap_budget);

/// Leaves the counts in Callgrind's dumps, for the judge to read: first the empty loop's, then
/// one for each call.
std::unique_ptr<InstructionCounter> callgrind_counter(const Subject& subject);

}  // namespace driftgate::worker
