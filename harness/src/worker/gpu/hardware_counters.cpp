#include "worker/gpu/hardware_counters.h"

#include <cmath>

namespace driftgate::worker {

using protocol::ReadingStatus;

std::string cupti_name(const std::string& metric) {
  static const std::map<std::string, std::string> standard{
      {"gpu.instructions", "smsp__inst_executed.sum"},
      {"gpu.occupancy", "sm__warps_active.avg.pct_of_peak_sustained_active"},
      {"gpu.sm_efficiency", "smsp__cycles_active.avg.pct_of_peak_sustained_elapsed"},
      {"gpu.dram_read_bytes", "dram__bytes_read.sum"},
      {"gpu.dram_write_bytes", "dram__bytes_write.sum"}};
  if (const auto found = standard.find(metric); found != standard.end()) {
    return found->second;
  }
  return metric.starts_with("gpu.") && metric.find("__") != std::string::npos ? metric.substr(4)
                                                                              : "";
}

Readings read_gpu_counters(const Subject& subject, const protocol::RunPass& request) {
  std::vector<std::string> metrics;
  std::vector<std::string> names;
  for (const std::string& metric : request.metrics) {
    if (std::string name = cupti_name(metric); !name.empty()) {
      metrics.push_back(metric);
      names.push_back(std::move(name));
    }
  }
  Readings readings;
  const auto none = [&](ReadingStatus status, const char* note) {
    for (const std::string& metric : metrics) {
      readings.push_back(unmeasured(metric, status, note));
    }
    return readings;
  };
  if (names.empty()) {
    return readings;
  }
  std::vector<double> values;
  try {
    const auto prepare = [&] {
      subject.alive();
      subject.prepare();
    };
    values = subject.gpu->read_counters(names, prepare, [&] { subject.body(1); });
  } catch (const GpuRefused& refused) {
    return none(ReadingStatus::Unavailable, refused.what());
  } catch (const std::invalid_argument& unknown) {
    return none(ReadingStatus::Failed, unknown.what());
  }
  for (std::size_t i = 0; i < metrics.size(); ++i) {
    readings.push_back(std::isfinite(values.at(i))
                           ? measured(metrics[i], values[i], "range profiler", 1)
                           : unmeasured(metrics[i], ReadingStatus::Unavailable,
                                        "this GPU gives no value for " + names[i]));
  }
  return readings;
}

}  // namespace driftgate::worker
