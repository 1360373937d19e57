#pragma once

#include <string>
#include <vector>

#include "report/bisection.h"
#include "runner/settings.h"

namespace driftgate::cli {

/// Where to look when the two ends of a bisection measure the same: changes under the limits,
/// uncommitted work, and the toolchains that the history has for the two commits.
std::vector<std::string> clues_for(const report::Bisection& bisection,
                                   const runner::Settings& settings);

}  // namespace driftgate::cli
