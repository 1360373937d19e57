#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <string>

#include "db/store.h"
#include "db/stored_run.h"
#include "db/timestamp.h"

namespace driftgate::db {

/// A run must meet every condition. An empty text is no condition.
struct RunFilter {
  std::string case_name = "*";  ///< As for `matches_case`.
  std::string metric = "*";     ///< With these two wildcard patterns, a run has only the metrics
  std::string machine = "*";    ///< that fit, and is left out if none does.
  std::string branch = {};
  std::string commit = {};  ///< A whole hash.
  std::string code = {};
  std::string purpose = {};
  Moment since = std::numeric_limits<Moment>::min();  ///< Both ends are included.
  Moment until = std::numeric_limits<Moment>::max();
};

/// Visits the runs one at a time, by time and then by uid, each with its metrics in the order of
/// their names. `visit` must not write to `store`.
void for_each_run(const Store& store, const RunFilter& filter,
                  const std::function<void(const StoredRun&)>& visit);

/// The run with a row id of this database, such as a point of a series has.
StoredRun run_with_id(const Store& store, std::int64_t id);

}  // namespace driftgate::db
