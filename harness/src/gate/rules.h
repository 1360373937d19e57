#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/outcome.h"
#include "gate/compare.h"
#include "gate/limits.h"

namespace driftgate::gate {

/// What the ratios of a paired time are ratios to.
struct Pairing {
  std::string with;
  bool is_baseline = false;  ///< That build is the one that the baseline was measured with.
  std::string accepted;      ///< Why that build may be faster with nothing being wrong.
};

/// What is known about a metric before it is measured.
struct Expectation {
  const Metric* metric = nullptr;
  std::string machine;
  Limits limits;
  std::optional<Measurement> baseline;
  Toolchain baseline_toolchain;
  Pairing pairing;
  bool required = false;
  std::optional<double> value;  ///< What the case insists on, whatever the baseline says.
  bool lenient = false;         ///< `time`, on a CPU model that has no time baselines at all.
  bool only_if_exact = false;   ///< Gated only if its baseline repeated exactly.
  bool named = false;           ///< Asked for by name, so its absence is worth showing.
};

/// What measuring a metric has given so far.
struct Evidence {
  std::optional<Measurement> measurement;
  std::string unavailable;  ///< Why this machine or build cannot measure it.
  std::string failure;      ///< Why measuring it failed.
  std::string disturbed;    ///< Why a process gave no usable figure.
  std::string withdrawn;    ///< Why the body, as it is now, has no such metric.
  std::string method_lost;  ///< Why the baseline's method no longer works.
  std::string unpaired;     ///< Why there are no ratios, although there is another build.
  std::string backstop;     ///< Why the baseline could not clear a pair that is far from it.
  double load = 0;  ///< The share of the cores that other programs had during the last process.
  std::optional<HeldUp> held_up;
  /// Set once a count has been tried at other addresses: what it was there, if they matter.
  std::optional<std::vector<double>> in_other_layouts;

  /// Whether another process could add to it.
  bool open() const { return (unavailable + failure + disturbed + withdrawn).empty(); }
};

MetricOutcome judge(const Expectation& expected, const Evidence& evidence);

/// A reason to time a body alone against its baseline, after its pairs. Their times will not do for
/// that: the two sides share a cache.
struct Recheck {
  std::string note;
  bool decides = false;  ///< Its verdict replaces the pair's. Otherwise only a failure does.
};

/// The baseline is a backstop for what both builds share, and decides if it is newer than the other
/// build.
std::optional<Recheck> recheck(const Expectation& expected, const Evidence& evidence);

/// As `judge`, for a refresh, which compares nothing. A `recorded` outcome without a figure
/// means that the baseline is to be dropped.
MetricOutcome record(const Expectation& expected, const Evidence& evidence);

/// The first verdict that any metric has, or `no-baseline` when none was compared.
Verdict overall(std::span<const MetricOutcome> metrics);

/// Whether these metrics call for a refresh, and one would settle them all.
bool is_acceptable(std::span<const MetricOutcome> metrics);

inline constexpr const char* kWouldBe = "its verdict would be";

/// Skips a test whatever it has found. Its metrics keep their verdicts, and its reason gets a line
/// that starts with `kWouldBe`.
void quarantine(CaseOutcome& outcome, const std::string& reason);

}  // namespace driftgate::gate
