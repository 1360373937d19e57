#pragma once

#include <span>

namespace driftgate::stats {

/// A body with a reset step can measure zero. In a ratio, a time counts as at least this.
inline constexpr double kLeastNanoseconds = 0.1;

/// How many times as long `own` takes as `other`, from the turns of one pair of processes. Turns of
/// the same number were taken within milliseconds of each other. Neither may be empty.
double paired_ratio(std::span<const double> own, std::span<const double> other);

}  // namespace driftgate::stats
