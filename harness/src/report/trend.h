#pragma once

#include <span>
#include <string>

#include "history/trend.h"

namespace driftgate::report {

/// For each series, a one-line chart and a table of its runs.
std::string trend_text(std::span<const history::Series> all);

/// One object for each point, with the column names of the `results` view.
std::string trend_json(std::span<const history::Series> all);

}  // namespace driftgate::report
