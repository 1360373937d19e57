#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "history/series.h"

namespace driftgate::history {

/// How a figure was come by.
struct Setup {
  Toolchain versions;  ///< The method is one of them.
  std::optional<Better> better;
  bool exact = false;
  std::size_t variant = 0;  ///< The same for all setups with these versions.
};

/// One result.
struct Row {
  const Checkout* checkout;
  const Setup* setup;
  db::Moment moment;
  std::optional<double> value;
  std::optional<double> baseline;
  std::string_view verdict;
  std::int64_t run;
};

/// Sorts the results of a series into the order of commits, and makes one point of each commit's,
/// or with `each_run`, of each result.
Series fold(const SeriesName& name, std::vector<Row>& rows, bool each_run);

}  // namespace driftgate::history
