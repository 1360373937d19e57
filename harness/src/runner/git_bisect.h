#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "runner/git.h"

namespace driftgate::runner {

/// How many suspects a bisection of these two commits starts with.
std::size_t commits_between(const Git& git, const std::string& good, const std::string& bad,
                            bool first_parent);

/// One `git bisect` in a worktree. It only chooses commits, and checks none out. Its state is read
/// from git's refs, because git's messages are translated.
class GitBisect {
 public:
  GitBisect(Git git, const std::string& good, const std::string& bad, bool first_parent);

  /// The commit to test. Nothing once the search has ended.
  std::optional<std::string> next() const;

  /// `term` is "good", "bad" or "skip".
  void mark(const std::string& commit, std::string_view term);

  /// The commits that may still be the first bad one, oldest first.
  std::vector<std::string> suspects() const;

 private:
  Git git_;
  bool first_parent_;
  std::set<std::string> marked_;
};

}  // namespace driftgate::runner
