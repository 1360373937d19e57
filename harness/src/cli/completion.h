#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cli/commands.h"

namespace driftgate::cli {

/// The script that makes `shell` ask `driftgate complete` for its candidates.
std::string_view completion_script(std::string_view shell);

/// The tests that the history knows. None if there is no history, or if it cannot be read.
std::vector<std::string> known_cases(const CommonOptions& common);

}  // namespace driftgate::cli
