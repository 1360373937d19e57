#pragma once

#include <optional>

#include "gate/times.h"

namespace driftgate::gate {

/// How the gate does on one recording of unchanged code.
struct Calibration {
  std::size_t trials = 0;
  std::size_t false_failures = 0;
  std::size_t inconclusive = 0;
  /// The smallest slowdown that fails nine trials in ten. Nothing if even a doubling does not.
  std::optional<double> visible;
};

/// The least number of processes in a recording.
inline constexpr std::size_t kCalibrationProcesses = kLooks.front() + kLooks.back();

/// Replays the gate from each process of `recording` on, in the order of recording, round and
/// round. A stored trial takes its baseline from the processes just before; a paired one needs
/// ratios. Slowdowns are planted by scaling the times.
Calibration calibrate(const Measurement& recording, const Limits& limits, bool paired);

}  // namespace driftgate::gate
