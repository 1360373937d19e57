#pragma once

#include <cstdint>
#include <vector>

#include "worker/count/rehearsal.h"
#include "worker/count/stepper.h"
#include "worker/pass.h"

namespace driftgate::worker {

/// Counts the instructions of as many calls as `outlook` has. It steps the first calls and the
/// unusual ones, and each other call counts as the cheapest stepped one.
class SteppedCounter {
 public:
  /// `budget` is in traps.
  SteppedCounter(const Subject& subject, std::vector<Outlook> outlook, std::uint64_t budget);

  /// Makes the next call, stepped or not. Never allocates.
  void call();

  /// The mean for one call.
  protocol::Reading finish() const;

 private:
  const SteppedCall& cheapest() const;
  bool is_alike(const SteppedCall& call) const;

  const Subject* subject_;
  std::vector<Outlook> outlook_;
  std::uint64_t budget_;
  Stepper stepper_;
  SteppedCall overhead_;
  std::vector<SteppedCall> counted_;
  std::size_t made_ = 0;
  std::uint64_t spent_ = 0;
  int false_alarms_ = 0;
  bool in_head_ = true;
  bool has_usual_ = false;
  bool over_budget_ = false;
};

}  // namespace driftgate::worker
