#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace driftgate {

/// With `Neither`, any change is for the worse.
enum class Better : std::uint8_t { Lower, Higher, Neither };

/// A count is expected to repeat from process to process. A time is not.
enum class MetricKind : std::uint8_t { Count, Time };

/// The tests that a metric applies to.
enum class Applies : std::uint8_t { Always, OnCpu, OnGpu, OnGpuWithTorch };

/// A metric that driftgate knows how to measure.
struct Metric {
  std::string name = {};
  std::string_view unit = {};
  MetricKind kind = MetricKind::Count;
  Applies applies = Applies::Always;
  /// Measured in a plain process, after any timing. Otherwise in a pinned one, with the shim.
  bool in_timing_process = false;
  bool needs_cpu_model = false;          ///< Its figures hold for one model of CPU only.
  std::string_view threshold = {};       ///< The default, as a user would write it.
  std::string_view stale_limit = "10%";  ///< Likewise.
  bool zero_means_idle = false;          ///< A body that does any work measures above zero.
  /// Above 0 for a rough count. It is gated only if its processes agree within this fraction, and a
  /// change within `resolution`, which is in its unit, is none.
  double agreement = 0;
  double resolution = 0;

  bool is_rough() const { return agreement > 0; }
  /// Otherwise it is only recorded.
  bool gated() const { return !threshold.empty(); }
  bool is_counter() const { return name.starts_with("counter."); }
};

inline constexpr const char* kFirstCall = "first_call_instructions";

/// The metrics with fixed names, in the order that tables show them.
std::span<const Metric> standard_metrics();

/// Also knows `counter.<trigger>` and `gpu.<Nsight Compute name>`. Throws an Error that lists the
/// names. The reference stays valid.
const Metric& metric_named(std::string_view name);

/// Whether this is the series of a named range, whose name is the user's own text.
inline bool is_range(std::string_view metric) {
  return metric.starts_with("range.") || metric.starts_with("gpu.range.");
}

/// The metrics that a command is about.
class MetricSelection {
 public:
  /// Comma-separated names, and families such as `gpu.*`. Empty selects all. Throws for a name that
  /// is unknown.
  explicit MetricSelection(std::string_view list = {});

  bool selects(std::string_view metric) const;

  /// As given, with the families.
  const std::vector<std::string>& names() const { return names_; }

 private:
  std::vector<std::string> names_;
};

}  // namespace driftgate
