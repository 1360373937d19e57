#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace driftgate::runner {

/// One use of `driftgate_add_cases`.
struct Target {
  std::string name;
  std::filesystem::path executable;
  std::filesystem::path working_folder;
  std::vector<std::string> labels;
  std::vector<std::filesystem::path> preload = {};  ///< Only for a partner.
};

/// What CMake writes about one configuration of a build folder.
struct Manifest {
  std::filesystem::path build;
  std::filesystem::path source;
  std::filesystem::path file;
  std::string config;
  bool multi_config = false;
  std::string valgrind;  ///< Empty if CMake found none.
  std::vector<Target> targets;

  /// Where driftgate keeps this configuration's case lists and CTest scripts.
  std::filesystem::path scratch() const { return build / "driftgate-files" / ("tests-" + config); }
};

/// Whether CMake has configured `folder` with driftgate cases.
bool is_build_folder(const std::filesystem::path& folder);

/// `config` may be empty if the folder has one configuration, or only one that is built.
Manifest read_manifest(const std::filesystem::path& build, const std::string& config);

/// Makes `build` a Release build folder of one executable, as CMake would.
void write_manifest(const std::filesystem::path& build, const std::filesystem::path& source,
                    const std::string& valgrind, const Target& target);

}  // namespace driftgate::runner
