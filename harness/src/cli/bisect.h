#pragma once

#include <string>

#include "cli/commands.h"

namespace driftgate::cli {

struct BisectOptions {
  std::string case_name;
  std::string good;
  std::string bad;
  std::string build_command;
  std::string threshold;
  bool first_parent = false;
};

/// Succeeds only if it has found one commit.
int bisect(const CommonOptions& common, const BisectOptions& options);

}  // namespace driftgate::cli
