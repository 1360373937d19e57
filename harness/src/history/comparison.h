#pragma once

#include <string>
#include <vector>

#include "history/explanation.h"
#include "history/series.h"

namespace driftgate::history {

/// Each end is a commit or a run, by the start of its hash or id; anything else that git takes for
/// a commit; a branch; or `latest` or `previous`, for each series' last two runs.
struct ComparisonQuery {
  std::string before;
  std::string after;
  std::string case_name = "*";
  std::string metric = "*";
  std::string machine = "*";
};

struct Comparison {
  std::vector<Pair> pairs;
  std::vector<SeriesName> only_before;  ///< The series with a figure at one end alone.
  std::vector<SeriesName> only_after;
};

/// A commit stands for the median of its runs, and a branch for the last of its commits that the
/// series has. A dirty tree counts only where no clean one does. Throws if an end names no run.
Comparison compare(const db::Store& store, const ComparisonQuery& query, const Ancestry& ancestry);

}  // namespace driftgate::history
