#pragma once

#include <string>

#include "db/stored_run.h"

namespace driftgate::exchange {

/// A line of JSON for each metric, with all that `read_row` needs to store the run again.
std::string json_lines(const db::StoredRun& run);

/// Whether `json_lines` can write this key.
bool is_row_key(std::string_view key);

std::string csv_header();

/// A line of RFC 4180 for each metric. Text that a spreadsheet would take for a formula gets an
/// apostrophe before it.
std::string csv_lines(const db::StoredRun& run);

}  // namespace driftgate::exchange
