#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "runner/git.h"

namespace driftgate::runner {

/// A further checkout of the user's repository, which git forgets again with this object. Its
/// HEAD, index and bisection are its own, and no checkout hook runs for it.
class Worktree {
 public:
  /// `source` is any folder of the user's checkout. `folder` must not exist. It starts empty.
  /// Unsets the variables, such as GIT_DIR, that would point git at the user's checkout from here.
  Worktree(const std::filesystem::path& source, std::filesystem::path folder);
  Worktree(const Worktree&) = delete;
  Worktree& operator=(const Worktree&) = delete;
  ~Worktree();

  const std::filesystem::path& path() const { return folder_; }

  /// Where a path of the user's checkout lies in this one. Nothing for a path outside it.
  std::optional<std::filesystem::path> counterpart(const std::filesystem::path& original) const;

  /// The hash of the commit that `name` stands for in the user's checkout.
  std::string resolve(const std::string& name) const;

  std::string subject(const std::string& commit) const;

  /// Whether `commit` is `descendant` or in its past.
  bool precedes(const std::string& commit, const std::string& descendant) const;

  /// With its submodules. Untracked files stay, so that builds are incremental.
  void check_out(const std::string& commit) const;

  Git git() const { return Git(folder_); }

 private:
  std::filesystem::path folder_;
  std::filesystem::path original_;  ///< The top of the user's checkout.
};

}  // namespace driftgate::runner
