#pragma once

#include <optional>
#include <vector>

#include "history/changes.h"

namespace driftgate::history {

/// A worsening by more than the threshold, made of moves that each stayed under it.
struct Creep {
  std::size_t from = 0;  ///< The last point before it began.
  std::size_t to = 0;    ///< The series' last point, or the last before a step over the threshold.
  double before = 0;
  double after = 0;
  double threshold = 0;       ///< In the metric's unit.
  int refreshes = 0;          ///< How often the baseline moved meanwhile.
  std::vector<Change> steps;  ///< Those that stand out from the noise.
};

/// The latest creep that has not been undone. The threshold is that of the series' newest run, or
/// else the metric's default.
std::optional<Creep> find_creep(const db::Store& store, const Series& series,
                                const Analysis& analysis);

}  // namespace driftgate::history
