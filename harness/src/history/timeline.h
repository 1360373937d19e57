#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/revision.h"
#include "db/store.h"
#include "db/timestamp.h"

namespace driftgate::history {

/// What git can tell. The defaults know nothing, which leaves the history to answer alone.
struct Ancestry {
  using Hashes = std::vector<std::string>;

  /// The positions of those commits that git has: times that put each after all its ancestors.
  std::function<std::map<std::string, db::Moment>(const Hashes&)> positions = [](const Hashes&) {
    return std::map<std::string, db::Moment>();
  };

  /// The commit that a name such as `HEAD~2` or a tag stands for.
  std::function<std::optional<std::string>(const std::string&)> resolve = [](const std::string&) {
    return std::optional<std::string>();
  };

  /// A commit and its ancestors. Empty if git does not have them all.
  std::function<Hashes(const std::string&)> ancestors = [](const std::string&) { return Hashes(); };
};

/// What was checked out for some runs, and where that lies in the order of commits.
struct Checkout : Revision {
  std::int64_t rank = 0;      ///< From 1, the same for all checkouts of a commit. 0: no commit.
  bool in_git_order = false;  ///< Otherwise it is ranked by the time of its first run.
  db::Moment reached = 0;     ///< The time of the first run of this commit or of any later one.
};

/// Every checkout of a history.
class Timeline {
 public:
  Timeline(const db::Store& store, const Ancestry& ancestry);

  /// By row id. An id that is not used has an empty checkout.
  const std::vector<Checkout>& checkouts() const { return checkouts_; }

  /// The whole hash of the one commit that starts with `prefix`. Throws if several do.
  std::optional<std::string> commit_starting(const std::string& prefix) const;

  /// The checkout of the last commit that has a run on a branch, or null.
  const Checkout* tip_of(const std::string& branch) const;

  /// The checkout of a commit, by the whole hash that git gives, or null.
  const Checkout* find(const std::string& hash) const;

  /// The commits of `FROM..TO`, both ends included; either may be left out. Throws if an end names
  /// no commit, or several.
  std::set<std::string> range(const std::string& text, const Ancestry& ancestry) const;

  /// The commits of other lines of work: they do not lead to HEAD, and are not on the branch of the
  /// last measured commit that does. In one sequence with the rest they would make up changes.
  std::set<std::string> beside_head(const Ancestry& ancestry) const;

 private:
  std::set<std::string> up_to(const std::string& hash, const Ancestry& ancestry) const;
  std::string end_of_range(const std::string& name, const Ancestry& ancestry) const;

  std::vector<Checkout> checkouts_;
};

/// Whether a stored hash, which an import may have abbreviated, stands for a whole one.
bool abbreviates(std::string_view stored, std::string_view whole);

/// Stores git's order, so that the file has it wherever it goes.
void remember_order(const db::Store& store, const Ancestry& ancestry);

}  // namespace driftgate::history
