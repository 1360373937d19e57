#pragma once

#include <string>

#include "cli/commands.h"
#include "history/comparison.h"
#include "history/trend.h"

namespace driftgate::cli {

int trend(const CommonOptions& common, const history::TrendQuery& query);

struct CompareOptions {
  history::ComparisonQuery query;
  bool inclusive = false;
};
int compare(const CommonOptions& common, const CompareOptions& options);

}  // namespace driftgate::cli
