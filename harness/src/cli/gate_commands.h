#pragma once

#include <string>

#include "cli/commands.h"

namespace driftgate::cli {

struct RunOptions {
  Selection selection;
  std::string worker;  ///< Only this executable's tests.
  bool ctest = false;
  bool list = false;
};
int run(const CommonOptions& common, const RunOptions& options);

/// Writes the CTest script of each executable in the build.
int discover(const CommonOptions& common);

/// Runs when an executable is linked, and never fails the build.
int note_baselines(const CommonOptions& common);

}  // namespace driftgate::cli
