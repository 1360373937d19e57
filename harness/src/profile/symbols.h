#pragma once

#include <span>

#include "core/measurement.h"
#include "core/protocol.h"

namespace driftgate::profile {

/// Stepped counts by function, from the symbol tables of the files that they fell in.
Breakdown by_function(std::span<const protocol::Sites> sites);

}  // namespace driftgate::profile
