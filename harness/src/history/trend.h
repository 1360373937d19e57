#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/revision.h"
#include "db/store.h"
#include "history/creep.h"

namespace driftgate::history {

/// A series, and what it shows.
struct Trend {
  Series series;
  Analysis analysis;
  std::optional<Creep> creep;
};

/// Of the series' `last` points, or of all if that is 0.
Trend trend_of(const db::Store& store, Series series, std::size_t last);

/// The uids of points' runs. Each is a look-up, so a reader does not bring them along.
std::vector<std::string> run_uids(const db::Store& store, std::span<const Point> points);

struct Latest {
  std::string recorded_at;
  Revision revision;
  std::optional<double> value;
  std::optional<double> baseline;
  std::string verdict;
  std::string run;
};

/// The newest run in a series, if there is one.
std::optional<Latest> latest(const db::Store& store, const std::string& case_name,
                             const std::string& metric, const std::string& machine);

}  // namespace driftgate::history
