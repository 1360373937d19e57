#pragma once

#include <filesystem>
#include <string>
#include <vector>

// Fingerprints of source code. They go by content alone, so one survives a commit, a rebase or a
// squash that changes no file. An empty one is unknown.

namespace driftgate::runner {

/// Whether a tracked file bears on what is measured, as all do but baselines and documentation.
bool is_code(const std::string& path);

/// Whether two fingerprints differ in sources at most. Any other file may be one that a case reads,
/// such as a model, and then takes effect without a build.
bool have_same_inputs(std::string_view first, std::string_view second);

/// Of the files that git tracks below `top`. `edited` are those that differ from the index.
std::string code_of_checkout(const std::filesystem::path& top,
                             const std::vector<std::string>& edited);

/// Where git knows nothing: of the C, C++, CUDA and CMake files outside build folders.
std::string code_of_folder(const std::filesystem::path& source);

}  // namespace driftgate::runner
