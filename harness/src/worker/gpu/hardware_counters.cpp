#include "worker/gpu/hardware_counters.h"

#include <cmath>
#include <utility>

namespace driftgate::worker {
namespace {

using protocol::ReadingStatus;

const std::map<std::string, std::string>& standard_names() {
  static const std::map<std::string, std::string> names{
      {"gpu.instructions", "smsp__inst_executed.sum"},
      {"gpu.occupancy", "sm__warps_active.avg.pct_of_peak_sustained_active"},
      {"gpu.sm_efficiency", "smsp__cycles_active.avg.pct_of_peak_sustained_elapsed"},
      {"gpu.dram_read_bytes", "dram__bytes_read.sum"},
      {"gpu.dram_write_bytes", "dram__bytes_write.sum"}};
  return names;
}

protocol::Reading lacked(const std::string& metric) {
  return unmeasured(metric, ReadingStatus::Unavailable,
                    "this GPU gives no value for " + cupti_name(metric));
}

Readings read_together(const std::vector<std::string>& metrics, const CounterReader& read) {
  std::vector<std::string> names(metrics.size());
  std::ranges::transform(metrics, names.begin(), cupti_name);
  const std::vector<double> values = read(names);
  Readings readings;
  for (std::size_t i = 0; i < metrics.size(); ++i) {
    readings.push_back(std::isfinite(values.at(i))
                           ? measured(metrics[i], values[i], "range profiler", 1)
                           : lacked(metrics[i]));
  }
  return readings;
}

}  // namespace

std::string cupti_name(const std::string& metric) {
  if (const auto found = standard_names().find(metric); found != standard_names().end()) {
    return found->second;
  }
  return metric.starts_with("gpu.") && metric.contains("__") ? metric.substr(4) : "";
}

Readings counter_readings(std::vector<std::string> metrics, const CounterReader& read) {
  std::erase_if(metrics, [](const std::string& metric) { return cupti_name(metric).empty(); });
  Readings readings;
  const auto give_up = [&](ReadingStatus status, const char* note) {
    for (const std::string& metric : std::exchange(metrics, {})) {
      readings.push_back(unmeasured(metric, status, note));
    }
  };
  while (!metrics.empty()) {
    try {
      std::ranges::move(read_together(metrics, read), std::back_inserter(readings));
      metrics.clear();
    } catch (const GpuRefused& refused) {
      give_up(ReadingStatus::Unavailable, refused.what());
    } catch (const std::invalid_argument& unknown) {
      // Not every chip has every standard metric. That is no fault of the case, as a wrong name is.
      const auto lacking = std::ranges::find_if(metrics, [&](const std::string& metric) {
        return standard_names().contains(metric) &&
               std::string_view(unknown.what()).contains("no metric " + cupti_name(metric) + ";");
      });
      if (lacking == metrics.end()) {
        give_up(ReadingStatus::Failed, unknown.what());
      } else {
        readings.push_back(lacked(*lacking));
        metrics.erase(lacking);
      }
    }
  }
  return readings;
}

Readings read_gpu_counters(const Subject& subject, const protocol::RunPass& request) {
  const auto prepare = [&] {
    subject.alive();
    subject.prepare();
  };
  return counter_readings(request.metrics, [&](const std::vector<std::string>& names) {
    return subject.gpu->read_counters(names, prepare, [&] { subject.body(1); });
  });
}

}  // namespace driftgate::worker
