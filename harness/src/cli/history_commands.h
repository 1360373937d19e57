#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/commands.h"
#include "history/comparison.h"
#include "history/series.h"

namespace driftgate::cli {

struct TrendOptions {
  history::Filter filter;
  std::size_t last = 0;  ///< Points of each series. 0: all, with a table of the latest.
};
int trend(const CommonOptions& common, const TrendOptions& options);

struct ChangesOptions {
  history::Filter filter;
  double least_percent = 0;
  std::optional<std::size_t> top;  ///< Commits. 0: all.
};
int changes(const CommonOptions& common, const ChangesOptions& options);

struct CompareOptions {
  history::ComparisonQuery query;
  bool inclusive = false;
};
int compare(const CommonOptions& common, const CompareOptions& options);

struct MergeOptions {
  std::vector<std::string> files;
};
int merge(const CommonOptions& common, const MergeOptions& options);

}  // namespace driftgate::cli
