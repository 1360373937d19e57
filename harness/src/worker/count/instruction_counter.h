#pragma once

#include <memory>

#include "worker/pass.h"

namespace driftgate::worker {

/// One way to count the instructions of the first few calls of a body.
class InstructionCounter {
 public:
  virtual ~InstructionCounter() = default;

  /// Whether the next call should be counted.
  virtual bool wants_call() const = 0;

  /// Makes one call and counts it. Never allocates.
  virtual void count_call() = 0;

  /// The figure, with `charged`, the shim's total for the counted calls, added.
  virtual protocol::Reading finish(double charged) = 0;
};

/// `shim` is any address in the shim.
std::unique_ptr<InstructionCounter> stepped_counter(const Subject& subject,
                                                    const protocol::RunPass& request,
                                                    const void* shim);

/// Leaves the counts in Callgrind's dumps, for the judge to read: first the empty loop's, then
/// one for each call.
std::unique_ptr<InstructionCounter> callgrind_counter(const Subject& subject,
                                                      const protocol::RunPass& request);

}  // namespace driftgate::worker
