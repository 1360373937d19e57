#pragma once

#include <string>

#include "cli/project.h"
#include "core/outcome.h"

namespace driftgate::cli {

/// What to do about an outcome, ending in the exact command. Empty if there is nothing to do. The
/// command works from any folder, and without the variables that this run had.
std::string advice(const CaseOutcome& outcome, const Project& project);

/// `driftgate baseline refresh` with this project's folders and settings.
std::string refresh_command(const Project& project);

}  // namespace driftgate::cli
