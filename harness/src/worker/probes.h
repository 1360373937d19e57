#pragma once

#include <cstddef>
#include <map>
#include <string>

#include "worker/sampler.h"

namespace driftgate::worker {

/// Fixed workloads that are timed beside a case. When they are slower than they were for the
/// baseline, the machine is.
class Probes {
 public:
  Probes();
  Probes(const Probes&) = delete;
  Probes& operator=(const Probes&) = delete;
  ~Probes();

  /// Times each workload a few times, in about two milliseconds.
  void sample(const Clock& clock);

  /// Nanoseconds of each workload's fastest run.
  const std::map<std::string, double>& fastest() const { return fastest_; }

 private:
  void* buffer_;  ///< Mapped directly: a large malloc would retune the allocator under the case.
  std::map<std::string, double> fastest_;
};

}  // namespace driftgate::worker
