#pragma once

#include <CLI/CLI.hpp>

#include "history/series.h"

namespace driftgate::cli::flags {

/// --metric, --machine, --branch, --since, --until, --commits and --dirty.
void add_history_filter(CLI::App& command, history::Filter& filter);

}  // namespace driftgate::cli::flags
