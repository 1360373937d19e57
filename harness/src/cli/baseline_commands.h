#pragma once

#include <string>
#include <vector>

#include "cli/commands.h"

namespace driftgate::cli {

struct RefreshOptions {
  Selection selection;
  bool replace_toolchain = false;
  bool new_machine = false;
  bool rewrite = false;
  bool allow_busy = false;
  std::string reason;
};
int refresh(const CommonOptions& common, const RefreshOptions& options);

struct AcceptOptions {
  std::vector<std::string> databases;
  Selection selection;
  std::string reason;
  bool replace_toolchain = false;
};
int accept(const CommonOptions& common, const AcceptOptions& options);

struct RenameOptions {
  std::string from;
  std::string to;
};
int rename(const CommonOptions& common, const RenameOptions& options);

struct PruneOptions {
  std::vector<std::string> names;
  bool dry_run = false;
  bool check = false;
};
int prune(const CommonOptions& common, const PruneOptions& options);

struct StatusOptions {
  Selection selection;
  bool check = false;
};
int status(const CommonOptions& common, const StatusOptions& options);

}  // namespace driftgate::cli
