#pragma once

#include <optional>
#include <string>

#include "core/measurement.h"
#include "history/series.h"

namespace driftgate::history {

/// Where one end of a pair comes from.
struct Origin {
  std::string run;
  Revision revision;
  Toolchain toolchain;
  double value = 0;  ///< The median of all the runs that this one stands for.
  int runs = 1;
};

/// One series, at both ends of a comparison. `profile::differences` of the two breakdowns says what
/// moved. A figure that was imported alone has itself as its one sample, and no method.
struct Pair {
  std::string case_name;
  std::string machine;
  Measurement before;
  Measurement after;
  Origin from = {};  ///< For a baseline, only the value.
  Origin to = {};
};

/// A point's newest run beside the baseline that it was gated against, if both records are stored.
std::optional<Pair> against_baseline(const db::Store& store, const SeriesName& series,
                                     const Point& point);

/// The newest runs of two points, such as the two sides of a change, if both have a figure.
std::optional<Pair> between(const db::Store& store, const SeriesName& series, const Point& before,
                            const Point& after);

}  // namespace driftgate::history
