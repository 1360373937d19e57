#pragma once

#include "worker/backends.h"

namespace driftgate::worker {

/// `Gpu::read_counters`, by CUPTI's range profiler: one user range, replayed by this code until
/// all passes are in.
std::vector<double> profile_range(const std::vector<std::string>& names, const Work& prepare,
                                  const Work& work);

}  // namespace driftgate::worker
