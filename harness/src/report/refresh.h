#pragma once

#include <map>
#include <set>
#include <span>
#include <string>

#include "baseline/update.h"

namespace driftgate::report {

struct RefreshReport {
  std::span<const baseline::Change> changes;
  std::span<const CaseOutcome> unrecorded;  ///< The tests that failed or were skipped.
  std::size_t files_written = 0;
  std::string folder;
  bool starts_gating_time = false;  ///< For tests that it has not recorded.
};

/// A table of what moved, the tests that gave nothing, and a summary.
std::string refresh_text(const RefreshReport& report);
std::string refresh_json(const RefreshReport& report);

struct AcceptReport {
  RefreshReport update;
  std::string reason;
  std::vector<std::pair<std::string, std::string>> refusals;  ///< A test or a database, and why.
  std::map<std::string, std::set<std::string>> left_behind;   ///< Tests, by machine class.
};

/// As for a refresh, with each change's machine class.
std::string accept_text(const AcceptReport& report);
std::string accept_json(const AcceptReport& report);

}  // namespace driftgate::report
