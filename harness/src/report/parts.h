#pragma once

#include <cstddef>
#include <string>

#include "core/details.h"
#include "core/measurement.h"

namespace driftgate::report {

/// A table of the parts that differ in one breakdown, largest change first and at most `most`,
/// after a blank line. Empty if none does, or if either side lacks the breakdown.
std::string changed_parts(const Measurement& before, const Measurement& after,
                          const std::string& by, std::size_t most);

/// The tables of kernels, ranges and operators, each after a blank line.
std::string details_text(const Details& details);

}  // namespace driftgate::report
