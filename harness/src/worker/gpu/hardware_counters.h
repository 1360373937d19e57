#pragma once

#include <string>

#include "worker/pass.h"

namespace driftgate::worker {

/// CUPTI's name for a metric that comes from the GPU's hardware counters, or "" for any other.
std::string cupti_name(const std::string& metric);

/// Gives the values of counters, by CUPTI's names, and throws as `Gpu::read_counters` does.
using CounterReader = std::function<std::vector<double>(const std::vector<std::string>& names)>;

/// A reading for each of `metrics` that is of that kind.
Readings counter_readings(std::vector<std::string> metrics, const CounterReader& read);

/// The same for one call of the body, and the metrics that `request` asks for.
Readings read_gpu_counters(const Subject& subject, const protocol::RunPass& request);

}  // namespace driftgate::worker
