#pragma once

#include <optional>

#include "history/comparison.h"
#include "history/series.h"

namespace driftgate::history {

/// A point's newest run beside the baseline that it was gated against, if both records are stored.
/// `profile::differences` of their breakdowns says what moved.
std::optional<Pair> against_baseline(const db::Store& store, const SeriesName& series,
                                     const Point& point);

/// The newest runs of two points, such as the two sides of a change.
std::optional<Pair> between(const db::Store& store, const SeriesName& series, const Point& before,
                            const Point& after);

}  // namespace driftgate::history
