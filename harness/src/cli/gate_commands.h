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

struct DiscoverOptions {
  std::string shard;
};
/// Writes the CTest script of each executable in the build, and prints their folder.
int discover(const CommonOptions& common, const DiscoverOptions& options);

/// The cleanup fixture of a ctest run: ends what its tests have shared, and sums it up.
int finish(const CommonOptions& common);

/// Runs when a build starts.
int note_source(const CommonOptions& common);

/// Runs when an executable is linked, and never fails the build.
int note_baselines(const CommonOptions& common);

}  // namespace driftgate::cli
