#pragma once

#include "core/protocol.h"
#include "profile/profile.h"

namespace driftgate::profile {

/// The engine's counts by function, from the symbol tables of the files that they fell in. They are
/// totals over the counted calls.
Profile by_function(const protocol::Reading& instructions);

}  // namespace driftgate::profile
