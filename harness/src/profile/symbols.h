#pragma once

#include <span>

#include "core/protocol.h"
#include "profile/profile.h"

namespace driftgate::profile {

/// Stepped counts by function, from the symbol tables of the files that they fell in.
Profile by_function(std::span<const protocol::Sites> sites);

}  // namespace driftgate::profile
