#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace driftgate::db {

/// Milliseconds since 1970, UTC.
using Moment = std::int64_t;

Moment now();

/// Reads `YYYY-MM-DD`, then optionally `T` or a space and `HH:MM[:SS[.fraction]]`, then optionally
/// `Z`, `+HH:MM`, `+HHMM` or `+HH`. With no zone it is UTC. Nothing if it is no such date.
std::optional<Moment> parse_timestamp(std::string_view text);

/// "2027-01-04T15:21:44.120Z".
std::string format_timestamp(Moment moment);

}  // namespace driftgate::db
