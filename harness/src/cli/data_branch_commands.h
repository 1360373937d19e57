#pragma once

#include <string>
#include <vector>

#include "cli/commands.h"

namespace driftgate::cli {

struct DataBranchOptions {
  std::string remote = "origin";
  std::string branch = "driftgate-data";
  std::vector<std::string> databases;  ///< To push.
};
int push_history(const CommonOptions& common, const DataBranchOptions& options);
int pull_history(const CommonOptions& common, const DataBranchOptions& options);

}  // namespace driftgate::cli
