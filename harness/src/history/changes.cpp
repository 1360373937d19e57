#include "history/changes.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "stats/change_points.h"
#include "stats/exact_steps.h"

namespace driftgate::history {
namespace {

/// A fifth of the default thresholds. A noisy series moves by less for reasons that are not in git.
constexpr double kLeastTimeChange = 0.01;
constexpr double kLeastCountChange = 0.002;

bool is_timed(const Series& series) {
  return series.unit == "ns" || series.unit == "us" || series.unit == "ms" || series.unit == "s" ||
         series.unit.ends_with("/s");
}

/// Imported figures do not say whether they repeat, so their look decides.
bool is_exact(const Series& series, std::span<const double> values) {
  return series.exact || stats::is_monotonic(values) ||
         (!is_timed(series) && stats::looks_exact(values));
}

}  // namespace

double size_of_change(double before, double after) {
  constexpr double kLargest = 1e9;
  const double smaller = std::min(std::abs(before), std::abs(after));
  return before == after ? 0 : std::min(std::abs(after - before) / smaller, kLargest);
}

double Change::size() const { return size_of_change(before, after); }

Figures figures_of(const Series& series) {
  Figures figures;
  figures.values.reserve(series.points.size());
  figures.points.reserve(series.points.size());
  for (std::size_t i = 0; i < series.points.size(); ++i) {
    if (const auto& value = series.points[i].value) {
      figures.values.push_back(*value);
      figures.points.push_back(i);
    }
  }
  return figures;
}

double worsening(const Series& series, double before, double after) {
  if (series.better == Better::Neither) {
    return std::abs(after - before);
  }
  return series.better == Better::Lower ? after - before : before - after;
}

Analysis analyse(const Series& series) {
  const auto [values, points] = figures_of(series);
  Analysis out;
  out.exact = is_exact(series, values);
  const double least = is_timed(series) ? kLeastTimeChange : kLeastCountChange;
  auto mark = series.marks.begin();
  for (const stats::Segment& segment :
       out.exact ? stats::exact_segments(values) : stats::noisy_segments(values, least)) {
    const std::size_t begin = out.levels.empty() ? 0 : points[segment.begin];
    if (!out.levels.empty()) {
      out.levels.back().end = begin;
      const double before = out.levels.back().value;
      Change& change = out.changes.emplace_back();
      change = {.previous = points[segment.begin - 1],
                .point = begin,
                .before = before,
                .after = segment.level,
                .worse = worsening(series, before, segment.level) > 0,
                .good = points[segment.earliest - 1],
                .bad = points[segment.latest]};
      for (; mark != series.marks.end() && mark->point <= change.bad; ++mark) {
        if (mark->point > change.good) {
          change.marks.push_back(*mark);
        }
      }
    }
    out.levels.push_back({begin, series.points.size(), segment.level, 2 * segment.deviation});
  }
  return out;
}

}  // namespace driftgate::history
