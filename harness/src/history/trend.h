#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/revision.h"
#include "history/series.h"

namespace driftgate::history {

struct Point {
  std::string recorded_at;
  Revision revision;
  std::optional<double> value;
  std::optional<double> baseline;
  std::string verdict;
  std::string run;
};

struct Series : SeriesName {
  std::vector<Point> points;  ///< Oldest first.
};

/// The patterns are those of `find_series`.
struct TrendQuery {
  std::string case_name;
  std::string metric = "*";
  std::string machine = "*";
  std::string branch;  ///< Empty: all.
  int last = 20;       ///< Runs for each series.
};

std::vector<Series> trend(const db::Store& store, const TrendQuery& query);

/// The newest run in a series, if there is one.
std::optional<Point> latest(const db::Store& store, const std::string& case_name,
                            const std::string& metric, const std::string& machine);

}  // namespace driftgate::history
