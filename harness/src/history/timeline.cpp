#include "history/timeline.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <ranges>
#include <utility>

#include "core/error.h"

namespace driftgate::history {
namespace {

constexpr std::size_t kShortestPrefix = 4;  // As in git.

struct Commit {
  std::int64_t id = 0;
  std::string hash;
  db::Moment first_seen = 0;
  std::optional<db::Moment> position;
  db::Moment reached = 0;
};

std::vector<Commit> read_commits(const db::Store& store) {
  std::vector<Commit> commits;
  db::Statement rows(store.connection(),
                     "SELECT id, hash, first_seen, position NOT NULL, position FROM commits");
  while (rows.next()) {
    commits.push_back({rows.integer(0), std::string(rows.view(1)), rows.integer(2),
                       rows.integer(3) != 0 ? std::optional(rows.integer(4)) : std::nullopt});
  }
  return commits;
}

/// What git says of the commits that have no position yet.
std::map<std::string, db::Moment> missing_positions(const std::vector<Commit>& commits,
                                                    const Ancestry& ancestry) {
  Ancestry::Hashes hashes;
  for (const Commit& commit : commits) {
    if (!commit.position) {
      hashes.push_back(commit.hash);
    }
  }
  return hashes.empty() ? std::map<std::string, db::Moment>() : ancestry.positions(hashes);
}

/// Git's commits in git's order, and the others among them by the time of their first run. A
/// commit's date is not compared with the time of a run, which may come long after it.
void sort_commits(std::vector<Commit>& commits) {
  const auto by_git = [](const Commit& one) { return std::tie(one.position, one.hash); };
  std::ranges::sort(commits, {}, by_git);
  db::Moment reached = std::numeric_limits<db::Moment>::max();
  for (Commit& commit : std::views::reverse(commits)) {
    reached = commit.position ? std::min(reached, commit.first_seen) : commit.first_seen;
    commit.reached = reached;
  }
  std::ranges::stable_sort(commits, {}, &Commit::reached);
}

}  // namespace

bool abbreviates(std::string_view stored, std::string_view whole) {
  return stored.size() >= kShortestPrefix ? whole.starts_with(stored) : whole == stored;
}

Timeline::Timeline(const db::Store& store, const Ancestry& ancestry) {
  std::vector<Commit> commits = read_commits(store);
  const auto positions = missing_positions(commits, ancestry);
  for (Commit& commit : commits) {
    if (const auto found = positions.find(commit.hash); found != positions.end()) {
      commit.position = found->second;
    }
  }
  sort_commits(commits);
  std::map<std::int64_t, std::size_t> places;
  for (std::size_t i = 0; i < commits.size(); ++i) {
    places[commits[i].id] = i;
  }
  db::Statement rows(store.connection(),
                     "SELECT id, commit_id, branch, dirty FROM checkouts ORDER BY id");
  while (rows.next()) {
    const auto place = places.find(rows.integer(1));
    if (place == places.end() && rows.integer(1) != 0) {
      break;  // It and the rest were stored after the commits were read.
    }
    checkouts_.resize(static_cast<std::size_t>(rows.integer(0)) + 1);
    Checkout& checkout = checkouts_.back();
    checkout.branch = rows.text(2);
    checkout.dirty = rows.integer(3) != 0;
    if (place != places.end()) {
      const Commit& commit = commits[place->second];
      checkout.commit = commit.hash;
      checkout.rank = static_cast<std::int64_t>(place->second) + 1;
      checkout.in_git_order = commit.position.has_value();
      checkout.reached = commit.reached;
    }
  }
}

std::optional<std::string> Timeline::commit_starting(const std::string& prefix) const {
  std::set<std::string> found;
  for (const Checkout& checkout : checkouts_) {
    if (checkout.commit && abbreviates(prefix, *checkout.commit)) {
      found.insert(*checkout.commit);
    }
  }
  if (found.size() > 1 && !found.contains(prefix)) {
    throw Error(fmt::format("several commits start with '{}'; give more of the hash", prefix));
  }
  return found.empty() ? std::nullopt : std::optional(*found.begin());
}

const Checkout* Timeline::tip_of(const std::string& branch) const {
  const Checkout* tip = nullptr;
  for (const Checkout& checkout : checkouts_) {
    if (checkout.branch == branch && (tip == nullptr || checkout.rank > tip->rank)) {
      tip = &checkout;
    }
  }
  return tip;
}

const Checkout* Timeline::find(const std::string& hash) const {
  const auto found = std::ranges::find_if(checkouts_, [&](const Checkout& checkout) {
    return checkout.commit && abbreviates(*checkout.commit, hash);
  });
  return found == checkouts_.end() ? nullptr : &*found;
}

std::string Timeline::end_of_range(const std::string& name, const Ancestry& ancestry) const {
  if (const auto hash = ancestry.resolve(name)) {
    return *hash;
  }
  if (const Checkout* tip = tip_of(name); tip != nullptr && tip->commit) {
    return *tip->commit;
  }
  if (const auto hash = commit_starting(name)) {
    return *hash;
  }
  throw Error(fmt::format("neither git nor the history has a commit or branch '{}'", name));
}

std::set<std::string> Timeline::up_to(const std::string& hash, const Ancestry& ancestry) const {
  Ancestry::Hashes ancestors = ancestry.ancestors(hash);
  std::ranges::sort(ancestors);
  const Checkout* end = find(hash);
  if (ancestors.empty() && end == nullptr) {
    throw Error(fmt::format(
        "the commit {} has no run, and this clone is too shallow to say what came before it",
        hash));
  }
  std::set<std::string> commits;
  std::int64_t last = end == nullptr ? 0 : end->rank;
  for (const Checkout& checkout : checkouts_) {
    const std::string commit = checkout.commit.value_or("");
    const auto found = std::ranges::lower_bound(ancestors, commit);
    if (found != ancestors.end() && abbreviates(commit, *found)) {
      commits.insert(commit);
      last = std::max(last, checkout.rank);
    }
  }
  for (const Checkout& checkout : checkouts_) {
    if (checkout.commit && checkout.rank <= last && (ancestors.empty() || !checkout.in_git_order)) {
      commits.insert(*checkout.commit);
    }
  }
  return commits;
}

std::set<std::string> Timeline::range(const std::string& text, const Ancestry& ancestry) const {
  const std::size_t dots = text.find("..");
  if (dots == std::string::npos || text.contains("...")) {
    throw Error(fmt::format("'{}' is no range of commits; write FROM..TO, FROM.. or ..TO", text));
  }
  const std::string from = text.substr(0, dots);
  const std::string to = text.substr(dots + 2);
  const std::string first = from.empty() ? "" : end_of_range(from, ancestry);
  const auto before = from.empty() ? std::set<std::string>() : up_to(first, ancestry);
  const std::string last = to.empty() ? "" : end_of_range(to, ancestry);
  const auto within = to.empty() ? std::set<std::string>() : up_to(last, ancestry);
  if (within.size() < before.size() && std::ranges::includes(before, within) && !to.empty()) {
    throw Error(fmt::format("'{}' comes after '{}'; write {}..{}", from, to, to, from));
  }
  std::int64_t start = 0;
  for (const Checkout& checkout : checkouts_) {
    start = before.contains(checkout.commit.value_or("")) ? std::max(start, checkout.rank) : start;
  }
  std::set<std::string> commits;
  for (const Checkout& checkout : checkouts_) {
    if (const auto& commit = checkout.commit;
        commit && (abbreviates(*commit, first) ||
                   (to.empty() ? checkout.rank > start
                               : within.contains(*commit) && !before.contains(*commit)))) {
      commits.insert(*commit);
    }
  }
  return commits;
}

std::set<std::string> Timeline::beside_head(const Ancestry& ancestry) const {
  std::set<std::optional<std::string>> branches;
  for (const Checkout& checkout : checkouts_) {
    if (checkout.in_git_order) {
      branches.insert(checkout.branch);
    }
  }
  const auto head = branches.size() > 1 ? ancestry.resolve("HEAD") : std::nullopt;
  if (!head || ancestry.ancestors(*head).empty()) {
    return {};
  }
  std::set<std::string> own = up_to(*head, ancestry);
  std::int64_t last = 0;
  for (const Checkout& checkout : checkouts_) {
    if (checkout.in_git_order && checkout.rank >= last &&
        own.contains(checkout.commit.value_or(""))) {
      if (std::exchange(last, checkout.rank) < checkout.rank) {
        branches.clear();
      }
      branches.insert(checkout.branch);
    }
  }
  std::set<std::string> aside;
  for (const Checkout& checkout : checkouts_) {
    const bool is_own = !checkout.in_git_order || branches.contains(checkout.branch);
    (is_own ? own : aside).insert(checkout.commit.value_or(""));
  }
  std::erase_if(aside, [&](const std::string& commit) { return own.contains(commit); });
  return aside;
}

void remember_order(const db::Store& store, const Ancestry& ancestry) {
  const auto positions = missing_positions(read_commits(store), ancestry);
  if (positions.empty()) {
    return;
  }
  db::Transaction transaction(store.connection());
  db::Statement update(store.connection(), "UPDATE commits SET position = ? WHERE hash = ?");
  for (const auto& [hash, position] : positions) {
    update.with(position, hash).run();
  }
  transaction.commit();
}

}  // namespace driftgate::history
