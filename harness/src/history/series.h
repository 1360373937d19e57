#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "db/store.h"

namespace driftgate::history {

/// One metric of one test on one class of machine.
struct SeriesName {
  std::int64_t id = 0;
  std::string case_name;
  std::string metric;
  std::string machine;
  std::string unit;
};

/// In the three patterns, `*` is a wildcard. A case's name also finds its tests, one for each axis
/// value.
std::vector<SeriesName> find_series(const db::Store& store, const std::string& case_name,
                                    const std::string& metric, const std::string& machine);

}  // namespace driftgate::history
