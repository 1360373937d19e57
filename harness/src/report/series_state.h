#pragma once

#include "db/stored_run.h"
#include "report/overview.h"

namespace driftgate::report {

/// Adds what the analysis of `series` finds from its point `first` on.
void describe_past(const db::Store& store, const history::Series& series, std::size_t first,
                   SeriesState& state);

/// Adds the series' newest run, and settles its status. Comes after `describe_past`.
void describe_present(const db::StoredRun& run, const history::Series& series, SeriesState& state);

}  // namespace driftgate::report
