#pragma once

#include <string>

#include "worker/pass.h"

namespace driftgate::worker {

/// CUPTI's name for a metric that comes from the GPU's hardware counters, or "" for any other.
std::string cupti_name(const std::string& metric);

/// The metrics of that kind that `request` asks for.
Readings read_gpu_counters(const Subject& subject, const protocol::RunPass& request);

}  // namespace driftgate::worker
