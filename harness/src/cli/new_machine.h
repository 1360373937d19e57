#pragma once

#include <set>
#include <string>
#include <vector>

#include "runner/catalogue.h"

namespace driftgate::cli {

/// What there is to record for the classes of this machine that have no baselines at all.
struct NewMachine {
  std::set<std::string> classes;
  std::vector<runner::Listed> tests;  ///< Those with a gated metric in one of the classes.
};

/// Runs no setup and reads no baseline. A test that is declared wrongly, or whose device is absent,
/// has nothing to record, and is left for the gate to report.
NewMachine find_new_machine(std::vector<runner::Listed> tests, const runner::Settings& settings);

}  // namespace driftgate::cli
