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

/// Whether `measurement` has the processes to become a baseline.
bool is_complete(const Measurement& measurement);

/// Whether a test that is out of time may end on exactly this many processes.
bool is_look(const Measurement& measurement);

/// The verdict on a change that is known to lie between `least` and `most`. Positive is worse.
std::optional<Verdict> beyond_limits(double least, double most, double threshold, double stale);

/// The verdict on the samples so far. Both sides must come from the same method.
Comparison compare(const Measurement& baseline, const Measurement& now, const Limits& limits);

/// A pass, if the baseline could be this same code's count in yet another layout. `others` are its
/// counts with the binaries moved to other addresses.
std::optional<Comparison> compare_across_layouts(const Measurement& baseline,
                                                 const Measurement& now,
                                                 const std::vector<double>& others,
                                                 const Limits& limits);

/// The figure above which a count has regressed.
double ceiling_of(const Measurement& baseline, const Limits& limits);

/// Whether a count was the same in every process, or for a rough one, nearly so.
bool repeats(const Measurement& count);

/// A count from a process that was held up on purpose.
struct HeldUp {
  double count = 0;
  double slowdown = 1;  ///< How many times as long its calls took.
};

/// Whether the part of a count that follows elapsed time can account for its change.
bool follows_the_clock(const Measurement& baseline, const Measurement& now, const HeldUp& held_up,
                       const Limits& limits);

/// Whether `threshold` would hide changes that the gate could well see: it is over five times both
/// the metric's default, or 1% where that is exact, and the baseline's own noise.
bool is_loose(const Measurement& baseline, const Limit& threshold);

/// Whether a refresh should replace `baseline` with `now`.
bool has_moved(const Measurement& baseline, const Measurement& now, const Limits& limits);

}  // namespace driftgate::gate
