#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "standalone/source.h"

namespace driftgate::standalone {

struct Recipe {
  /// Of the kit, the CMake project in `harness/cmake/kit`. The source is built like the first of
  /// these with which it compiles.
  std::vector<std::string> targets;
  std::vector<std::string> include_folders;
  std::vector<std::string> libraries;
};

inline constexpr const char* kExecutable = "case";

/// Builds `source`, unless the cache has it. Returns a build folder that every command can use,
/// with the current folder as its source folder. Throws an Error with the compiler's messages.
std::filesystem::path build(const Source& source, const Recipe& recipe,
                            const std::filesystem::path& kit_project);

}  // namespace driftgate::standalone
