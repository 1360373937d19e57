#pragma once

#include <span>
#include <string>

#include "baseline/update.h"

namespace driftgate::report {

struct RefreshReport {
  std::span<const baseline::Change> changes;
  std::span<const CaseOutcome> unrecorded;  ///< The tests that failed or were skipped.
  std::size_t files_written = 0;
  std::string folder;
};

/// A table of what moved, the tests that gave nothing, and a summary.
std::string refresh_text(const RefreshReport& report);
std::string refresh_json(const RefreshReport& report);

}  // namespace driftgate::report
