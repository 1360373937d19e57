#pragma once

#include <cstddef>
#include <vector>

namespace driftgate::stats {

/// `values` must not be empty.
double median(std::vector<double> values);

/// A sample with a sixth cut from each end, so that a disturbed process or two cannot move it.
struct Trimmed {
  double mean = 0;
  double deviation = 0;       ///< Of one value: the standard error times the root of the count.
  double standard_error = 0;  ///< Of the mean, from the winsorised variance (Yuen, 1974).
  std::size_t kept = 0;
};

/// `values` must not be empty. One value has no spread.
Trimmed trimmed(std::vector<double> values);

}  // namespace driftgate::stats
