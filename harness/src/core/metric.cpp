#include "core/metric.h"

#include <fmt/format.h>

#include <array>

#include "core/error.h"

namespace driftgate {
namespace {

using enum MetricKind;
using enum Hardware;

// clang-format off
constexpr std::array kMetrics{
    //      name               unit            kind   holds  CPU    GPU    threshold stale  zero is idle
    Metric{"time",            "ns",           Time,  Cpu,   true,  true,  "5%",     "25%", true},
    Metric{"gpu.time",        "ns",           Time,  Gpu,   false, true,  "5%",     "25%", true},
    Metric{"instructions",    "instructions", Count, Any,   true,  false, "1%",     "10%", true},
    Metric{"allocations",     "allocations",  Count, Any,   true,  false, "exact",  "10%", false},
    Metric{"allocated_bytes", "bytes",        Count, Any,   true,  false, "1%",     "10%", false},
};
// clang-format on

}  // namespace

std::span<const Metric> all_metrics() { return kMetrics; }

const Metric& metric_named(std::string_view name) {
  std::string known;
  for (const Metric& metric : kMetrics) {
    if (metric.name == name) {
      return metric;
    }
    known += fmt::format("{}{}", known.empty() ? "" : ", ", metric.name);
  }
  throw Error(fmt::format("unknown metric '{}'; the metrics are {}", name, known));
}

}  // namespace driftgate
