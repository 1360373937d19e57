#pragma once

#include "core/stopwatch.h"

namespace driftgate::worker {

/// Watches how busy other programs, and the hypervisor, keep the cores that this process may use.
class LoadMeter {
 public:
  LoadMeter();

  /// Their share of those cores since this object was made, from 0 to 1. The kernel counts in
  /// hundredths of a second.
  double of_others() const;

 private:
  Stopwatch elapsed_;
  double at_start_;
};

}  // namespace driftgate::worker
