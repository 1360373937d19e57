#pragma once

#include <span>
#include <string>

#include "core/case_spec.h"
#include "core/outcome.h"

namespace driftgate::report {

struct Measured {
  CaseSpec spec;
  CaseOutcome outcome;
};

/// One table of the tests that have figures. Among those of one case the fastest is marked, and
/// among those that differ only in their threads, each has its speed-up and efficiency.
std::string side_by_side(std::span<const Measured> tests);

/// Whether any two differ only in their threads.
bool shows_scaling(std::span<const Measured> tests);

/// A time in nanoseconds, with the digits that `doubt` leaves and at most three.
std::string significant_time(double value, double doubt);

}  // namespace driftgate::report
