#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace driftgate::stats {

/// The fewest values that make a level. One or two are a spike.
inline constexpr std::size_t kShortestLevel = 3;

/// The places, in order, at which a new level may begin. A quick search that errs towards too many:
/// seeded binary segmentation of the values, once their spikes are clipped.
std::vector<std::size_t> suspect_places(std::span<const double> values);

}  // namespace driftgate::stats
