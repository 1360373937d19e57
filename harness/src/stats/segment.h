#pragma once

#include <cstddef>

namespace driftgate::stats {

/// A stretch of a series at one level. It lasts until the next one begins.
struct Segment {
  std::size_t begin = 0;
  double level = 0;
  double deviation = 0;  ///< Of one value, estimated robustly.
  /// Where else it may have begun, for all that the noise lets one tell.
  std::size_t earliest = 0;
  std::size_t latest = 0;
};

}  // namespace driftgate::stats
