#pragma once

// Completes what a worker reports of its instructions: names the functions, and where Callgrind
// does the counting, reads its dumps.

#include <string>

#include "runner/launcher.h"

namespace driftgate::runner {

/// Whether instructions are counted by Callgrind, and not by driftgate's own engine.
bool needs_callgrind(const Settings& settings);

/// Gives a reading of the engine's its breakdowns by function, if it has sites.
void name_functions(protocol::Reading& reading);

/// With `calls` 0, it counts as many as fit into 16 million instructions. Throws if that fails.
protocol::Reading count_with_callgrind(Launcher& launcher, const CaseSpec& spec, int calls,
                                       bool explain);

/// The text of a file for KCachegrind, with the figures of one call.
std::string callgrind_file(Launcher& launcher, const CaseSpec& spec);

}  // namespace driftgate::runner
