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
  explicit Probes(bool with_main_memory);
  Probes(const Probes&) = delete;
  Probes& operator=(const Probes&) = delete;
  ~Probes();

  /// Each times its workload a few times: in a fifth of a millisecond, and in about one.
  void time_compute(const Clock& clock);
  void time_memory(const Clock& clock);

  /// Nanoseconds of each workload's fastest run.
  const std::map<std::string, double>& fastest() const { return fastest_; }

 private:
  template <class Workload>
  void time(const char* name, const Clock& clock, Workload workload);
  void* buffer_;  ///< Mapped directly: a large malloc would retune the allocator under the case.
  std::map<std::string, double> fastest_;
};

}  // namespace driftgate::worker
