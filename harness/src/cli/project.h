#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "cli/options.h"
#include "core/file.h"
#include "runner/manifest.h"
#include "runner/settings.h"

namespace driftgate::cli {

/// Within the top source folder.
inline constexpr const char* kUsualBaselines = "baselines";
inline constexpr const char* kUsualDatabase = ".driftgate/history.db";

/// A build folder, and the settings that flags, variables and defaults give for it.
struct Project {
  runner::Manifest manifest;
  runner::Settings settings;
};

/// The build that --build names, or else the nearest folder or `build/` that is one, from here
/// upwards.
std::optional<std::filesystem::path> find_build(const CommonOptions& options);

/// Throws if there is no build folder or a setting makes no sense.
Project open_project(const CommonOptions& options);

/// The same for commands that can do without a build. The manifest then has no targets, and its
/// source folder is the nearest one above, in this repository, with a history or baselines, or else
/// the current one.
Project open_project_or_folder(const CommonOptions& options);

/// The settings that listing cases needs. No gate setting is read, so that a wrong one fails the
/// tests and not ctest itself.
Project open_project_for_listing(const CommonOptions& options);

/// A file that is installed with this program.
std::filesystem::path private_file(const std::string& name);

}  // namespace driftgate::cli
