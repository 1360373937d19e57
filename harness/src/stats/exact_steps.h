#pragma once

#include <span>
#include <vector>

#include "stats/segment.h"

namespace driftgate::stats {

/// The levels of a series that has no noise. Every difference begins one, except a lone spike.
std::vector<Segment> exact_segments(std::span<const double> values);

/// Whether the values mostly repeat, and hardly ever come back to one that they have left, as
/// coarsely rounded noise would.
bool looks_exact(std::span<const double> values);

/// Whether they rise at every step, or fall at every step, for longer than noise does.
bool is_monotonic(std::span<const double> values);

}  // namespace driftgate::stats
