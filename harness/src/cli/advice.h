#pragma once

#include <set>
#include <string>

#include "cli/project.h"
#include "core/outcome.h"

// The commands here work without the variables that this run had. In CI they are for the top source
// folder of another machine, and otherwise for any folder of this one.

namespace driftgate::cli {

/// What to do about an outcome, ending in the exact command. Empty if there is nothing to do.
std::string advice(const CaseOutcome& outcome, const Project& project);

/// The command that makes an outcome the baseline, or "".
std::string remedy(const CaseOutcome& outcome, const Project& project);

/// `driftgate baseline refresh` with this project's folders and settings.
std::string refresh_command(const Project& project);

/// `driftgate baseline accept` for all of this run's results.
std::string accept_command(const Project& project);

inline constexpr const char* kBeforeAccepting =
    "In the source folder of this commit, download this job's database and run";

/// `driftgate baseline prune`, for these tests.
std::string prune_command(const Project& project, const std::set<std::string>& names);

}  // namespace driftgate::cli
