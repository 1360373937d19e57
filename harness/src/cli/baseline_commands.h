#pragma once

#include <string>

#include "cli/commands.h"

namespace driftgate::cli {

struct RefreshOptions {
  Selection selection;
  bool replace_toolchain = false;
  bool new_machine = false;
  bool rewrite = false;
  bool allow_busy = false;
};
int refresh(const CommonOptions& common, const RefreshOptions& options);

struct StatusOptions {
  Selection selection;
  bool check = false;
};
int status(const CommonOptions& common, const StatusOptions& options);

}  // namespace driftgate::cli
