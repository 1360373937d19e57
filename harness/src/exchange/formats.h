#pragma once

#include "core/json.h"
#include "exchange/intake.h"

/// One reader for each format. They throw an Error that does not name the file.
namespace driftgate::exchange {

/// One object of driftgate's JSON Lines.
void read_row(const Json& row, Intake& intake);

/// The output of `--benchmark_format=json`.
void read_google_benchmark(const Json& document, Intake& intake);

/// The output of `--json`, with tagged summaries or with the named ones of 2021.
void read_nvbench(const Json& document, Intake& intake);

}  // namespace driftgate::exchange
