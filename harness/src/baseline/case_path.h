#pragma once

#include <filesystem>
#include <string_view>

namespace driftgate::baseline {

/// Where a test's baseline lies within its machine class's folder. Slashes in the name become
/// folders. No name leads outside, and no two names share a path.
std::filesystem::path case_path(std::string_view case_name);

}  // namespace driftgate::baseline
