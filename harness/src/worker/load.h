#pragma once

#include <utility>

#include "core/stopwatch.h"

namespace driftgate::worker {

/// Watches how busy other programs, and the hypervisor, keep the cores that this process may use.
class LoadMeter {
 public:
  LoadMeter();

  /// This process's share of those cores since this object was made, and all others', from 0 to 1.
  /// The kernel counts the latter in hundredths of a second.
  std::pair<double, double> own_and_others() const;

 private:
  Stopwatch elapsed_;
  double own_at_start_;
  double busy_at_start_;
};

}  // namespace driftgate::worker
