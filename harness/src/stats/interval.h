#pragma once

#include "stats/estimators.h"

namespace driftgate::stats {

/// The value that Student's t with `degrees` (1 or more) exceeds with probability `tail` (< 0.5).
double student_quantile(double tail, int degrees);

/// The Yuen-Welch margin of the difference of two trimmed means: the true difference lies more
/// than this below the observed one with probability `tail`, and likewise above.
double margin_of_difference(const Trimmed& first, const Trimmed& second, double tail);

}  // namespace driftgate::stats
