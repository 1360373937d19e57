#pragma once

#include <optional>
#include <string>

#include "core/measurement.h"
#include "core/verdict.h"
#include "gate/limits.h"

namespace driftgate::gate {

struct Comparison {
  Verdict verdict = Verdict::Inconclusive;
  bool settled = true;                 ///< Otherwise another process is worth starting.
  std::optional<double> visible = {};  ///< As in MetricOutcome.
  std::string note = {};
};

/// Whether `measurement` has the processes to become a baseline. No verdict but a pass is given
/// on fewer.
bool is_complete(const Measurement& measurement);

/// Whether a test that is out of time may end on exactly this many processes.
bool is_look(const Measurement& measurement);

/// The verdict on a change that is known to lie between `least` and `most`. Positive is worse.
std::optional<Verdict> beyond_limits(double least, double most, double threshold, double stale);

/// The verdict on the samples so far. Both sides must come from the same method.
Comparison compare(const Measurement& baseline, const Measurement& now, const Limits& limits);

/// Whether a count that is only known to be `at_least` this much has regressed.
bool exceeds(const Measurement& baseline, double at_least, const Limits& limits);

/// Whether `threshold` would hide changes that the gate could well see: it is over five times both
/// the metric's default, or 1% where that is exact, and the baseline's own noise.
bool is_loose(const Measurement& baseline, const Limit& threshold);

/// Whether a refresh should replace `baseline` with `now`.
bool has_moved(const Measurement& baseline, const Measurement& now, const Limits& limits);

}  // namespace driftgate::gate
