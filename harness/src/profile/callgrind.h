#pragma once

#include <string_view>

#include "core/measurement.h"

namespace driftgate::profile {

/// The instructions that each function executed itself, from the text of one Callgrind dump.
/// Functions in an object whose path holds `excluded_object` are left out. Throws if the dump is
/// malformed or its rows do not add up to its total.
Breakdown parse_callgrind(std::string_view dump, std::string_view excluded_object);

}  // namespace driftgate::profile
