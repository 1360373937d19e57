#include "core/metric.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "core/error.h"
#include "core/text.h"

namespace driftgate {
namespace {

using enum Applies;

Metric time(std::string name, Applies applies) {
  return {.name = std::move(name),
          .unit = "ns",
          .kind = MetricKind::Time,
          .applies = applies,
          .in_timing_process = true,
          .needs_cpu_model = applies == Always,
          .threshold = "5%",
          .stale_limit = "25%"};
}

Metric counted(std::string name, std::string_view unit, Applies applies,
               std::string_view threshold = {}) {
  return {.name = std::move(name),
          .unit = unit,
          .applies = applies,
          .threshold = threshold,
          .zero_means_idle = unit == "instructions"};
}

/// A first call reads files and sizes pools, so it moves a little with paths and machines.
Metric first_call() {
  Metric metric = counted(kFirstCall, "instructions", OnCpu, "50%");
  metric.stale_limit = "75%";
  metric.zero_means_idle = false;
  metric.agreement = 0.05;
  metric.resolution = 1000;
  return metric;
}

Metric traced(std::string name, std::string_view unit, Applies applies,
              std::string_view threshold) {
  Metric metric = counted(std::move(name), unit, applies, threshold);
  metric.in_timing_process = true;
  return metric;
}

Metric from_pmu(std::string name, std::string_view unit) {
  Metric metric = traced(std::move(name), unit, OnCpu, {});
  metric.needs_cpu_model = true;
  return metric;
}

bool is_family(std::string_view name) {
  return name == "gpu.*" || name == "counter.*" || name == "hw.*";
}

}  // namespace

std::span<const Metric> standard_metrics() {
  static const std::vector<Metric> all{
      time("time", Always),
      time("gpu.time", OnGpu),
      counted("instructions", "instructions", Always, "1%"),
      counted("allocations", "allocations", OnCpu, "exact"),
      counted("allocated_bytes", "bytes", OnCpu, "1%"),
      counted("syscalls", "calls", OnCpu, "exact"),
      first_call(),
      counted("gpu.instructions", "warp instructions", OnGpu, "1%"),
      traced("gpu.kernels", "launches", OnGpu, "exact"),
      traced("gpu.syncs", "syncs", OnGpu, "exact"),
      traced("gpu.copied_bytes", "bytes", OnGpu, "1%"),
      traced("gpu.peak_bytes", "bytes", OnGpuWithTorch, "1%"),
      traced("gpu.allocations", "allocations", OnGpuWithTorch, "exact"),
      counted("gpu.occupancy", "%", OnGpu),
      counted("gpu.sm_efficiency", "%", OnGpu),
      counted("gpu.dram_read_bytes", "bytes", OnGpu),
      counted("gpu.dram_write_bytes", "bytes", OnGpu),
      from_pmu("hw.cycles", "cycles"),
      from_pmu("hw.instructions", "instructions"),
      from_pmu("hw.cache_misses", "misses"),
      from_pmu("hw.branch_misses", "misses"),
  };
  return all;
}

const Metric& metric_named(std::string_view name) {
  if (const auto found = std::ranges::find(standard_metrics(), name, &Metric::name);
      found != standard_metrics().end()) {
    return *found;
  }
  static std::map<std::string, Metric> made;
  const std::string key(name);
  const bool plain = std::ranges::all_of(name, [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '.' || c > 127;
  });
  if (plain && name.starts_with("counter.") && !name.ends_with('.')) {
    return made.try_emplace(key, counted(key, "count", Always, "exact")).first->second;
  }
  if (plain && name.starts_with("gpu.") && name.contains("__")) {
    return made.try_emplace(key, counted(key, "", OnGpu)).first->second;
  }
  std::string known;
  for (const Metric& metric : standard_metrics()) {
    known += metric.name + ", ";
  }
  throw BadWord(
      name,
      fmt::format(
          "unknown metric '{}'; the metrics are {}counter.<trigger> and gpu.<Nsight Compute name>",
          name, known));
}

MetricSelection::MetricSelection(std::string_view list) : names_(split(list, ',')) {
  for (const std::string& name : names_) {
    if (!is_family(name)) {
      metric_named(name);
    }
  }
}

bool MetricSelection::selects(std::string_view metric) const {
  return names_.empty() || std::ranges::any_of(names_, [&](const std::string& name) {
           return matches_wildcard(name, metric);
         });
}

}  // namespace driftgate
