#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/revision.h"
#include "db/store.h"

namespace driftgate::history {

struct Point {
  std::string recorded_at;
  Revision revision;
  std::optional<double> value;
  std::optional<double> baseline;
  std::string verdict;
};

/// One metric of one test on one class of machine, oldest point first.
struct Series {
  std::string case_name;
  std::string metric;
  std::string machine;
  std::string unit;
  std::vector<Point> points;
};

/// In the three patterns, `*` is a wildcard. A case's name also finds its tests, one for each
/// axis value.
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
