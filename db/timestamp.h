#pragma once

#include <cstdint>
#include <limits>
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

/// Both ends are included.
struct Period {
  Moment since = std::numeric_limits<Moment>::min();
  Moment until = std::numeric_limits<Moment>::max();
};

/// From the flags --since and --until, either of which may be "". A date alone stands for all of
/// that day. Throws if one cannot be read, or if they are the wrong way round.
Period parse_period(std::string_view since, std::string_view until);

/// "2027-01-31T09:30:00.120Z".
std::string format_timestamp(Moment moment);

}  // namespace driftgate::db
