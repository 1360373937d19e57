#pragma once

#include <optional>
#include <span>
#include <string>

#include "core/outcome.h"
#include "gate/limits.h"

namespace driftgate::gate {

/// What is known about a metric before it is measured.
struct Expectation {
  const Metric* metric = nullptr;
  std::string machine;
  Limits limits;
  std::optional<Measurement> baseline;
  Toolchain baseline_toolchain;
  bool required = false;
  /// False for `time` on a CPU model that has no time baselines at all.
  bool gated = true;
};

/// What measuring a metric has given so far.
struct Evidence {
  std::optional<Measurement> measurement;
  std::string unavailable;         ///< Why this machine or build cannot measure it.
  std::string failure;             ///< Why measuring it failed.
  std::string method_lost;         ///< Why the baseline's method no longer works.
  std::optional<double> at_least;  ///< What the baseline's method counted before it gave up.

  /// Whether another process could add to it.
  bool open() const { return unavailable.empty() && failure.empty(); }
};

MetricOutcome judge(const Expectation& expected, const Evidence& evidence);

/// The same for a refresh, which records what it can and compares nothing.
MetricOutcome record(const Expectation& expected, const Evidence& evidence);

/// The first verdict that any metric has, or `no-baseline` when none was compared.
Verdict overall(std::span<const MetricOutcome> metrics);

}  // namespace driftgate::gate
