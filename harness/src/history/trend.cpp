#include "history/trend.h"

#include <algorithm>

namespace driftgate::history {
namespace {

/// Newest first. The parameters are the series' three names, a branch or "", and a limit.
constexpr const char* kPoints =
    "SELECT recorded_at, commit_hash, branch, dirty, value, baseline, measurements.verdict, uid "
    "FROM series JOIN measurements ON series_id = series.id JOIN runs ON runs.id = run_id "
    "WHERE series.case_name = ?1 AND metric = ?2 AND machine = ?3 AND (?4 = '' OR branch = ?4) "
    "AND measurements.verdict != 'skipped' ORDER BY recorded_at DESC, run_id DESC LIMIT ?5";

Point point_from(const db::Statement& row) {
  return {row.text(0).value_or(""),
          {row.text(1), row.text(2), row.integer(3) != 0},
          row.number(4),
          row.number(5),
          row.text(6).value_or(""),
          row.text(7).value_or("")};
}

}  // namespace

std::vector<Series> trend(const db::Store& store, const TrendQuery& query) {
  std::vector<Series> all;
  db::Statement points(store.connection(), kPoints);
  for (const SeriesName& name : find_series(store, query.case_name, query.metric, query.machine)) {
    Series series{name, {}};
    points.with(series.case_name, series.metric, series.machine, query.branch,
                std::int64_t{query.last});
    while (points.next()) {
      series.points.push_back(point_from(points));
    }
    if (!series.points.empty()) {
      std::ranges::reverse(series.points);
      all.push_back(std::move(series));
    }
  }
  return all;
}

std::optional<Point> latest(const db::Store& store, const std::string& case_name,
                            const std::string& metric, const std::string& machine) {
  db::Statement points(store.connection(), kPoints);
  points.with(case_name, metric, machine, std::string_view(), std::int64_t{1});
  return points.next() ? std::optional(point_from(points)) : std::nullopt;
}

}  // namespace driftgate::history
