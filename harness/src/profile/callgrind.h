#pragma once

#include <string>
#include <string_view>

#include "profile/profile.h"

namespace driftgate::profile {

/// Instructions by function, from the text of one Callgrind dump.
/// Functions in an object whose path holds `excluded_object` are left out. Throws if the dump is
/// malformed or its rows do not add up to its total.
Profile parse_callgrind(std::string_view dump, std::string_view excluded_object);

/// A profile in Callgrind's format, with its totals divided by `calls`.
std::string callgrind_text(const Profile& totals, int calls);

}  // namespace driftgate::profile
