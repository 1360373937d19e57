#include "runner/git_bisect.h"

#include <algorithm>

#include "core/text.h"

namespace driftgate::runner {

std::size_t commits_between(const Git& git, const std::string& good, const std::string& bad,
                            bool first_parent) {
  return std::stoul(
      git.must({"rev-list", "--count", first_parent ? "--first-parent" : "--topo-order", bad,
                "--not", good, "--"}));
}

GitBisect::GitBisect(Git git, const std::string& good, const std::string& bad, bool first_parent)
    : git_(std::move(git)), first_parent_(first_parent), marked_{good, bad} {
  std::vector<std::string> arguments{"bisect", "start", "--no-checkout", bad, good, "--"};
  if (first_parent) {
    arguments.insert(arguments.begin() + 2, "--first-parent");
  }
  git_.must(arguments);
}

std::optional<std::string> GitBisect::next() const {
  // When git has nothing more to ask, it leaves BISECT_HEAD where it was.
  std::string commit(trim(git_.must({"rev-parse", "--verify", "BISECT_HEAD"})));
  return marked_.contains(commit) ? std::nullopt : std::optional(std::move(commit));
}

void GitBisect::mark(const std::string& commit, std::string_view term) {
  marked_.insert(commit);
  const Git::Arguments arguments{"bisect", std::string(term), commit};
  const auto is_marked = [&](const std::string& suspect) { return marked_.contains(suspect); };
  // Git also calls it a failure when only skipped commits are left.
  if (!git_.ask(arguments) && !std::ranges::all_of(suspects(), is_marked)) {
    git_.must(arguments);
  }
}

std::vector<std::string> GitBisect::suspects() const {
  return split(
      git_.must({"rev-list", "--reverse", first_parent_ ? "--first-parent" : "--topo-order",
                 "refs/bisect/bad", "--not", "--glob=refs/bisect/good-*", "--"}),
      '\n');
}

}  // namespace driftgate::runner
