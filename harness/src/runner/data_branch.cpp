#include "runner/data_branch.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/error.h"
#include "core/file.h"
#include "core/text.h"

namespace driftgate::runner {

namespace fs = std::filesystem;

namespace {

constexpr int kMaxPushes = 20;

/// Two levels, so that a commit rewrites only small trees.
std::string path_of(const std::string& name) {
  return fmt::format("runs/{}/{}.db", name.substr(0, 2), name);
}

}  // namespace

DataBranch::DataBranch(const fs::path& source, std::string remote, std::string branch)
    : top_(trim(Git(source).must({"rev-parse", "--show-toplevel"}))),
      git_(top_),
      remote_(std::move(remote)),
      branch_(std::move(branch)) {
  if (!git_.ask({"check-ref-format", "refs/heads/" + branch_})) {
    throw Error(fmt::format("'{}' cannot be the name of a branch", branch_));
  }
}

std::optional<std::vector<std::string>> DataBranch::fetch() {
  // As a pattern, so that a branch that does not exist is told from a remote that does not answer.
  const std::string local = "refs/driftgate/" + branch_;
  if (!git_.interact({"fetch", "--quiet", "--prune", "--no-prune-tags", "--no-tags",
                      "--no-recurse-submodules", "--no-write-fetch-head", "--refmap=", "--",
                      remote_, fmt::format("+refs/heads/{}*:{}*", branch_, local)})) {
    throw Error(fmt::format("git could not fetch the branch {}", branch_));
  }
  tip_ = git_.line({"rev-parse", "--verify", "--quiet", local});
  if (tip_.empty()) {
    return std::nullopt;
  }
  std::vector<std::string> names;
  for (const std::string& entry : split_at_nul(git_.must({"ls-tree", "-r", "-z", tip_}))) {
    const std::size_t tab = entry.find('\t');  // "<mode> <type> <object>\t<path>"
    const std::string path = entry.substr(tab + 1);
    if (!path.starts_with("runs/") || !path.ends_with(".db")) {
      throw Error(fmt::format("{} is no data branch, as it holds {}; name another with --branch",
                              branch_, path));
    }
    names.push_back(split(std::string_view(entry).substr(0, tab), ' ').back());
  }
  return names;
}

std::string DataBranch::read(const std::string& name) const {
  return git_.must({"cat-file", "blob", name});
}

std::string DataBranch::commit_with(std::span<const std::string> names) const {
  const TemporaryFolder folder;
  Environment variables{{"GIT_INDEX_FILE", folder.path() / "index"}};
  for (const std::string role : {"GIT_AUTHOR", "GIT_COMMITTER"}) {
    if (!git_.ask({"var", role + "_IDENT"})) {  // Few CI jobs have one.
      variables[role + "_NAME"] = "driftgate";
      variables[role + "_EMAIL"] = "driftgate@invalid";
    }
  }
  const Git git(top_, std::move(variables));
  Git::Arguments commit{"commit-tree", "-m", "Add results"};
  if (!tip_.empty()) {
    git.must({"read-tree", "--no-sparse-checkout", tip_});
    commit.insert(commit.end(), {"-p", tip_});
  }
  for (const std::string& name : names) {
    git.must({"update-index", "--add", "--cacheinfo", "100644", name, path_of(name)});
  }
  // A partial clone need not download the earlier files.
  commit.emplace_back(trim(git.must({"write-tree", "--missing-ok"})));
  return std::string(trim(git.must(commit)));
}

std::size_t DataBranch::append(std::span<const fs::path> files) {
  std::set<std::string> given;
  for (const fs::path& file : files) {
    given.emplace(trim(git_.must({"hash-object", "-w", "--no-filters", "--", fs::absolute(file)})));
  }
  std::optional<std::string> refused_at;
  for (int attempt = 0; attempt < kMaxPushes; ++attempt) {
    std::set<std::string> missing = given;
    for (const std::string& name : fetch().value_or(std::vector<std::string>())) {
      missing.erase(name);
    }
    if (missing.empty()) {
      return 0;
    }
    if (refused_at == tip_) {
      break;  // It was no race.
    }
    const std::string commit = commit_with(std::vector(missing.begin(), missing.end()));
    if (git_.interact({"push", "--quiet", "--no-follow-tags", "--recurse-submodules=no", "--",
                       remote_, commit + ":refs/heads/" + branch_})) {
      return missing.size();
    }
    refused_at = tip_;
  }
  throw Error(fmt::format("git could not push to the branch {}; nothing was added", branch_));
}

}  // namespace driftgate::runner
