#pragma once

#include <span>
#include <string>

#include "gate/calibration.h"

namespace driftgate::report {

struct CalibrationRow {
  std::string case_name;
  std::string metric;
  bool paired = false;
  double nanoseconds = 0;
  Limit threshold;
  gate::Calibration calibration;
  /// A slowdown that was really run, and what the gate made of it.
  double planted = 0;
  std::optional<Verdict> planted_verdict = {};
};

std::string calibration_text(std::span<const CalibrationRow> rows);
std::string calibration_json(std::span<const CalibrationRow> rows);

}  // namespace driftgate::report
