#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "cli/project.h"

namespace driftgate::cli {

/// The files that these words name. A folder stands for each `*.db` below it, and no word at all
/// for the project's own history. Throws if one names nothing.
std::vector<std::filesystem::path> databases_named(const std::vector<std::string>& words,
                                                   const Project& project);

}  // namespace driftgate::cli
