#pragma once

#include <string>
#include <vector>

namespace driftgate::cli {

/// Flags that several commands share, as typed. Empty means not given.
struct CommonOptions {
  std::string build;
  std::string config;
  std::string baselines;
  std::string db;
  std::string against;
  std::string metrics;
  std::string require;
  std::string profile;
  std::string timeout;
  std::string lock_dir;
  bool json = false;
};

/// Which tests a command is about. A test must meet every condition that is given.
struct Selection {
  std::vector<std::string> names;
  std::string include;  ///< Regular expressions, as for ctest.
  std::string exclude;
  std::string label;
  std::string exclude_label;
  std::string shard;  ///< Such as "2/4".

  bool everything() const {
    return names.empty() && (include + exclude + label + exclude_label + shard).empty();
  }
};

}  // namespace driftgate::cli
