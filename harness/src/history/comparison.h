#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/measurement.h"
#include "db/store.h"

namespace driftgate::history {

/// One series, at both ends of a comparison.
struct Pair {
  std::string case_name;
  std::string machine;
  Measurement before;
  Measurement after;
};

/// Each end is a commit or a run, by the start of its hash or id; a branch; or `latest` or
/// `previous`, for each series' last two runs. The newest run that fits is taken, and one of a
/// clean checkout before one of a dirty one.
struct ComparisonQuery {
  std::string before;
  std::string after;
  std::string case_name = "*";
  std::string metric = "*";
};

/// The series that have a figure at both ends. Throws if an end names no run.
std::vector<Pair> compare(const db::Store& store, const ComparisonQuery& query);

}  // namespace driftgate::history
