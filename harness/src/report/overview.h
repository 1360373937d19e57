#pragma once

#include <optional>
#include <string>
#include <vector>

#include "history/changes.h"
#include "history/creep.h"
#include "profile/breakdown.h"
#include "report/chart_data.h"

namespace driftgate::report {

/// The largest changes within one breakdown.
struct MovedParts {
  std::string title;  ///< "instructions by function".
  std::string unit;
  std::vector<profile::PartChange> parts;
};

struct ShownChange {
  history::Change change;  ///< Only its `point` is numbered as in the chart.
  /// The commits of its `point`, `good` and `bad`, or "".
  std::string commit;
  std::string good;
  std::string bad;
  std::vector<MovedParts> moved = {};
};

/// The state of one series. Points are numbered from the first that the chart has.
struct SeriesState {
  history::SeriesName name;
  /// Of the newest run.
  std::string verdict = {};
  Revision revision = {};
  db::Moment recorded = 0;
  std::optional<double> value = {};
  std::optional<double> against = {};  ///< The other build of a pair, or else the baseline.
  std::optional<double> threshold = {};
  std::string note = {};
  std::vector<MovedParts> moved = {};
  /// Of its past.
  std::vector<history::Level> levels = {};
  std::vector<ShownChange> changes = {};
  std::vector<history::Mark> marks = {};
  std::optional<history::Creep> creep = {};
  std::string chart = {};  ///< From `ChartData::encode`.
  /// The verdict, unless its past is worse news: "creep" or "worsened". Or "dormant".
  std::string status = {};
  /// The two figures that the status is about.
  std::optional<std::pair<double, double>> move = {};
  /// The size of that move. Negative for an improvement that the status is not about.
  double weight = 0;
};

struct CaseState {
  std::string name;
  std::string verdict = {};  ///< At its newest commit.
  std::string status = {};   ///< The worst of its verdict and its series'.
  std::string reason = {};
  /// Of its newest run.
  Revision revision = {};
  db::Moment recorded = 0;
  std::vector<SeriesState> series = {};  ///< Worst first.
};

/// A whole suite, as the reports show it.
struct Overview {
  std::vector<CaseState> cases;  ///< Worst first.
  ChartData charts;
  /// Of the newest run.
  Revision revision;
  db::Moment recorded = 0;
};

/// Charts have the `last` points of each series. `between` is called for each series.
Overview survey(const db::Store& store, const history::Filter& filter,
                const history::Ancestry& ancestry, std::size_t last,
                const std::function<void()>& between);

}  // namespace driftgate::report
