#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/details.h"
#include "core/measurement.h"
#include "core/verdict.h"

namespace driftgate {

/// How far a figure may move: a fraction of the baseline, or an amount in the metric's unit.
struct Limit {
  double amount = 0;
  bool relative = false;

  double around(double baseline) const { return relative ? amount * baseline : amount; }
  bool operator==(const Limit&) const = default;
};

/// What became of one metric in one test run.
struct MetricOutcome {
  std::string metric;
  std::string unit;
  std::string machine;
  Verdict verdict = Verdict::Error;
  std::optional<Measurement> now;
  std::optional<Measurement> baseline;
  Toolchain baseline_toolchain;
  std::optional<Limit> threshold;
  /// For a noisy figure: the smallest rise that this check could have confirmed.
  std::optional<double> visible;
  /// Paired times: the other build's figure, which stands in for the baseline's.
  std::optional<double> reference;
  std::string note;
  bool settled = true;      ///< Otherwise another process may change the verdict.
  bool acceptable = false;  ///< A refresh would settle this verdict.
};

/// What became of one test run.
struct CaseOutcome {
  std::string case_name;
  Verdict verdict = Verdict::Error;
  std::string reason;  ///< For a verdict that no metric explains.
  std::vector<MetricOutcome> metrics;
  Details details;
  Toolchain toolchain;
  bool required = false;    ///< What was absent is named by DRIFTGATE_REQUIRE.
  bool measurable = true;   ///< False in a debug, sanitizer or coverage build: nothing is stored.
  bool acceptable = false;  ///< A refresh would adopt this result.
  std::string quarantine;   ///< Why this test may not fail, if it is in quarantine.
  std::string output;       ///< The end of what the case printed.
  std::string unstored;     ///< Why it is not in the history.
  double seconds = 0;
};

}  // namespace driftgate
