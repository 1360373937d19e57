#pragma once

#include <string>

#include "history/changes.h"

namespace driftgate::report {

/// A chart that fits 80 columns, with changes and marks below its axis. Where a column stands for
/// several points, it shows their median and the middle four fifths of them. Empty if the series
/// has no figure.
std::string terminal_chart(const history::Series& series, const history::Analysis& analysis);

/// The same medians on one short line.
std::string sparkline(const history::Series& series, const history::Analysis& analysis);

}  // namespace driftgate::report
