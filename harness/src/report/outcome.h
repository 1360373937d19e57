#pragma once

#include <span>
#include <string>

#include "core/outcome.h"

namespace driftgate::report {

/// A test's verdict, its table, and what explains it.
std::string outcome_text(const CaseOutcome& outcome);

std::string outcomes_json(std::span<const CaseOutcome> outcomes);

/// "libtorch 2.10.0 -> 2.14.1, ...", or "" if they are the same.
std::string toolchain_change(const Toolchain& before, const Toolchain& after);

}  // namespace driftgate::report
