#pragma once

#include <optional>
#include <vector>

#include "history/series.h"

namespace driftgate::history {

/// The points [begin, end) of a series, between two changes. The noise band is `value` plus and
/// minus `noise`, which is two robust standard deviations.
struct Level {
  std::size_t begin = 0;
  std::size_t end = 0;
  double value = 0;
  double noise = 0;
};

/// A move of a series from one level to another.
struct Change {
  std::size_t previous = 0;  ///< The last point at the old level.
  std::size_t point = 0;     ///< The first at the new one.
  double before = 0;
  double after = 0;
  bool worse = false;
  std::vector<Mark> marks = {};  ///< Those after `previous`, up to `point`.

  /// The larger level over the smaller, less one: halving is as large as doubling. At most 1e9.
  double size() const;
};

struct Analysis {
  std::vector<Level> levels;  ///< They cover the series, unless it has no figure at all.
  std::vector<Change> changes;
};

Analysis analyse(const Series& series);

}  // namespace driftgate::history
