#pragma once

#include "core/activity.h"
#include "core/outcome.h"
#include "runner/launcher.h"
#include "runner/machine_lock.h"

namespace driftgate::runner {

/// What to find out about a test that is measured and not judged.
struct MeasurePlan {
  std::size_t processes = 2;  ///< For each time. A count gets one.
  protocol::Schedule schedule;
  bool operators = false;
  double sleep_before_operators = 0;  ///< Seconds
  bool memory = false;
  bool threads_used = false;
};

/// Reads no baseline. The selected metrics, if there are any, replace those that the test chooses.
/// The verdict is `recorded` unless the test could not be measured.
CaseOutcome measure_ungated(Launcher& launcher, MachineLock& lock, const CaseSpec& spec,
                            const MeasurePlan& plan, const ActivityObserver& observer);

}  // namespace driftgate::runner
