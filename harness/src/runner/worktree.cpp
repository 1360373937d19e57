#include "runner/worktree.h"

#include <fmt/format.h>

#include <cstdlib>

#include "core/error.h"
#include "core/file.h"

namespace driftgate::runner {

namespace fs = std::filesystem;

Worktree::Worktree(const fs::path& source, fs::path folder) : folder_(std::move(folder)) {
  for (const char* name : {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"}) {
    ::unsetenv(name);
  }
  original_ = Git(source).line({"rev-parse", "--show-toplevel"});
  if (original_.empty()) {
    throw Error(source.string() + " is not in a git checkout");
  }
  Git(original_).must({"worktree", "add", "--detach", "--no-checkout", folder_, "HEAD"});
}

Worktree::~Worktree() {
  try {
    // In the foreground, since that also works after Ctrl-C.
    Git(original_).interact({"worktree", "remove", "--force", folder_});
  } catch (const std::exception&) {
    static_cast<void>(std::fputs("warning: run `git worktree prune` to tidy up\n", stderr));
  }
}

std::optional<fs::path> Worktree::counterpart(const fs::path& original) const {
  std::error_code unreadable;
  const fs::path real = fs::weakly_canonical(original, unreadable);
  if (!is_within(real, original_)) {
    return std::nullopt;
  }
  return real == original_ ? folder_ : folder_ / real.lexically_relative(original_);
}

std::string Worktree::resolve(const std::string& name) const {
  std::string commit = Git(original_).line(
      {"rev-parse", "--verify", "--quiet", "--end-of-options", name + "^{commit}"});
  if (commit.empty()) {
    throw Error(fmt::format(
        "git knows no commit '{}' here; a shallow clone needs `git fetch --unshallow`", name));
  }
  return commit;
}

std::string Worktree::subject(const std::string& commit) const {
  return git().line({"log", "-1", "--no-show-signature", "--format=%s", commit, "--"});
}

bool Worktree::precedes(const std::string& commit, const std::string& descendant) const {
  return git().must({"rev-list", "-1", commit, "--not", descendant, "--"}).empty();
}

void Worktree::check_out(const std::string& commit) const {
  git().must({"-c", "core.hooksPath=/dev/null", "checkout", "--quiet", "--force", "--detach",
              "--no-recurse-submodules", commit, "--"});
  if (fs::exists(folder_ / ".gitmodules")) {
    // `--init` would write to the configuration that all worktrees share.
    git().must({"-c", "submodule.active=.", "submodule", "update", "--force", "--recursive"});
  }
}

}  // namespace driftgate::runner
