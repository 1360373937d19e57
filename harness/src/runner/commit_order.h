#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "runner/git.h"

namespace driftgate::runner {

/// Asks git about the order of commits. Outside a repository, or without git, it knows nothing.
class CommitOrder {
 public:
  explicit CommitOrder(const std::filesystem::path& source);

  /// Whether this is a repository with all its history, and not a shallow clone.
  bool is_complete() const;

  /// For each hash that git has, whole or abbreviated: its commit date in milliseconds, raised to
  /// lie after its parents'. That is the same in every complete clone, and holds when a rebase
  /// makes several commits in one second or a clock is wrong.
  std::map<std::string, std::int64_t> positions(const std::vector<std::string>& hashes) const;

  std::optional<std::string> resolve(const std::string& name) const;

  /// With the commit itself. Empty unless the repository is complete.
  std::vector<std::string> ancestors(const std::string& hash) const;

 private:
  std::string list(Git::Arguments words) const;

  Git git_;
};

}  // namespace driftgate::runner
