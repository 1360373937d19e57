#pragma once

#include <array>

#include "gate/compare.h"

// The sequential tests for times. docs/timing.md has the reasoning.

namespace driftgate::gate {

/// The numbers of processes at which a verdict other than a pass can be given.
inline constexpr std::array<std::size_t, 4> kLooks{8, 12, 16, 24};

/// About a cycle, which the alignment of the timing loop can add or remove.
inline constexpr double kResolutionNs = 0.3;

Comparison compare_stored(const Measurement& baseline, const Measurement& now,
                          const Limits& limits);

/// `now` must have ratios. `baseline`, if there is one, only tells how noisy the body is.
Comparison compare_paired(const Measurement* baseline, const Measurement& now,
                          const Limits& limits);
double ratio_of(const Measurement& now);

/// The doubt that a stored test would have against this baseline, as a fraction. A few nanoseconds
/// of it count as none.
double noise_of(const Measurement& baseline);

/// The failure, if any, that the stored test leans towards. Otherwise a pass.
Verdict suspicion(const Measurement& baseline, const Measurement& now, const Limits& limits);

}  // namespace driftgate::gate
