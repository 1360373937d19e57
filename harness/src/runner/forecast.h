#pragma once

#include <cstddef>
#include <functional>

#include "core/activity.h"
#include "gate/rules.h"

namespace driftgate::runner {

/// Whether a metric that has this evidence, which holds a measurement, gets another process.
using WantsMore = std::function<bool(const gate::Expectation&, const gate::Evidence&)>;

/// How many more processes a metric gets if they repeat the figures that it has so far.
std::size_t processes_left(const gate::Expectation& expected, gate::Evidence evidence,
                           const WantsMore& wants_more);

/// The processes that one phase of a test has had, and those that it still needs.
struct PhaseLoad {
  std::size_t done = 0;
  double seconds = 0;  ///< Of those that are done, together.
  std::size_t left = 0;
};

/// The next process of `phase`, which is Timing or Counting. A phase that has had no process yet is
/// taken to go at the pace of the other.
Activity next_activity(Activity::Phase phase, const PhaseLoad& timing, const PhaseLoad& counting);

}  // namespace driftgate::runner
