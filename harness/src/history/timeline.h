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

  /// A commit and its ancestors. Empty if git does not have it.
  std::function<Hashes(const std::string&)> ancestors = [](const std::string&) { return Hashes(); };
};

/// What was checked out for some runs, and where that lies in the order of commits.
struct Checkout : Revision {
  db::Moment position = 0;    ///< Git's where it is known, or else the time of its first run.
  bool in_git_order = false;  ///< Which of the two.
  std::int64_t rank = 0;      ///< From 1, the same for all checkouts of a commit. 0: no commit.
};

/// Every checkout of a history.
class Timeline {
 public:
  Timeline(const db::Store& store, const Ancestry& ancestry);

  /// By row id. An id that is not used has an empty checkout.
  const std::vector<Checkout>& checkouts() const { return checkouts_; }

  /// The commits of `FROM..TO`, both ends included; either may be left out. Throws if an end names
  /// no commit, or several.
  std::set<std::string> range(const std::string& text, const Ancestry& ancestry) const;

 private:
  std::vector<Checkout> checkouts_;
};

/// Stores git's order, so that the file has it wherever it goes.
void remember_order(const db::Store& store, const Ancestry& ancestry);

}  // namespace driftgate::history
