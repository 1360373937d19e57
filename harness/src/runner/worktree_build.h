#pragma once

#include <filesystem>
#include <string>

#include "runner/manifest.h"
#include "runner/worktree.h"

namespace driftgate::runner {

/// How to build whichever commit a worktree holds.
struct BuildRecipe {
  std::filesystem::path source;  ///< The top source folder, in the user's checkout.
  /// For sh, in the worktree's source folder. Empty: CMake builds the case executables.
  std::string command;
  /// A build folder whose generator, compilers, flags and packages CMake is given. May be empty.
  std::filesystem::path model;
  std::string config;
};

/// Throws an Error with the end of the build's output if it fails.
Manifest build_in(const Worktree& tree, const BuildRecipe& recipe);

}  // namespace driftgate::runner
