#pragma once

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
  /// Noise may blur where it happened: after the point `good`, and no later than the point `bad`.
  std::size_t good = 0;
  std::size_t bad = 0;
  std::vector<Mark> marks = {};  ///< Those in that range.

  double size() const;
};

/// The larger figure over the smaller, less one: halving is as large as doubling. At most 1e9.
double size_of_change(double before, double after);

struct Analysis {
  std::vector<Level> levels;  ///< They cover the series, unless it has no figure at all.
  std::vector<Change> changes;
  bool exact = false;  ///< The figures have no noise, so every lasting difference is a change.
};

/// The points that have a figure.
struct Figures {
  std::vector<double> values;
  std::vector<std::size_t> points;
};
Figures figures_of(const Series& series);

/// How much worse `after` is than `before`, in the series' unit. Negative if it is better.
double worsening(const Series& series, double before, double after);

Analysis analyse(const Series& series);

}  // namespace driftgate::history
