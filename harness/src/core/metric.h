#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace driftgate {

enum class Better : std::uint8_t { Lower, Higher };

/// A count is expected to repeat from process to process. A time is not.
enum class MetricKind : std::uint8_t { Count, Time };

/// The hardware models that a metric's figures hold for.
enum class Hardware : std::uint8_t { Any, Cpu, Gpu };

/// A gated metric that driftgate knows how to measure.
struct Metric {
  std::string_view name;
  std::string_view unit;
  MetricKind kind;
  Hardware hardware;
  bool for_cpu_cases;
  bool for_gpu_cases;
  std::string_view threshold;    ///< The default, as a user would write it.
  std::string_view stale_limit;  ///< Likewise.
  bool zero_means_idle;          ///< A body that does any work measures above zero.

  bool applies(bool on_gpu) const { return on_gpu ? for_gpu_cases : for_cpu_cases; }
};

/// In the order that tables show them.
std::span<const Metric> all_metrics();

/// Throws an Error that lists the known names.
const Metric& metric_named(std::string_view name);

}  // namespace driftgate
