#pragma once

#include <span>
#include <vector>

#include "stats/segment.h"

namespace driftgate::stats {

/// The levels of a noisy series. Each lasts for three values or more, and differs from its
/// neighbours by at least the fraction `least`. It assumes no distribution of the noise, and allows
/// for noise that is correlated or that changes along the series. Takes O(n log n).
std::vector<Segment> noisy_segments(std::span<const double> values, double least);

/// The standard deviation of the noise, from the differences of neighbours, so that neither steps
/// nor a slope count as noise.
double noise_of(std::span<const double> values);

}  // namespace driftgate::stats
