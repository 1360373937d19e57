#pragma once

#include <filesystem>

#include "core/outcome.h"

// `ctest --repeat until-pass` runs a red test again. Each attempt is one more chance for noise to
// hide a regression that was confirmed, so within one ctest run it stays confirmed.

namespace driftgate::runner {

/// Notes a regression in the build folder, or makes `outcome` one if an earlier attempt was.
void uphold_regression(const std::filesystem::path& build, int ctest, CaseOutcome& outcome);

/// Ends a ctest run's notes.
void forget_attempts(const std::filesystem::path& build, int ctest);

}  // namespace driftgate::runner
