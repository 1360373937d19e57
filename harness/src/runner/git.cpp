#include "runner/git.h"

#include "core/error.h"
#include "core/text.h"
#include "runner/process.h"

namespace driftgate::runner {

namespace {

/// The lines that git prints. None if it fails or is not installed.
std::vector<std::string> git(const std::filesystem::path& folder,
                             std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {"git", "--no-optional-locks"});
  try {
    const Completed done =
        run_to_end({.arguments = std::move(arguments), .folder = folder, .capture_errors = false});
    return split(done.status == 0 ? done.output : "", '\n');
  } catch (const Error&) {
    return {};
  }
}

}  // namespace

std::optional<std::string> resolve_unless_branch(const std::filesystem::path& source,
                                                 const std::string& name) {
  const auto parse = [&](const std::string& text) {
    return git(source, {"rev-parse", "--verify", "--quiet", "--end-of-options", text});
  };
  const auto commit = parse(name + "^{commit}");
  const bool is_branch =
      name.find_first_of("~^") == std::string::npos && !parse("refs/heads/" + name).empty();
  return commit.empty() || is_branch ? std::nullopt : std::optional(commit.front());
}

Revision current_revision(const std::filesystem::path& source) {
  Revision revision;
  for (const std::string& line : git(source, {"status", "--porcelain=v2", "--branch",
                                              "--no-ahead-behind", "--untracked-files=no"})) {
    const std::string last_word = line.substr(line.rfind(' ') + 1);
    if (line.starts_with("# branch.oid ") && last_word != "(initial)") {
      revision.commit = last_word;
    } else if (line.starts_with("# branch.head ") && last_word != "(detached)") {
      revision.branch = last_word;
    } else if (!line.starts_with('#')) {
      revision.dirty = true;
    }
  }
  return revision;
}

}  // namespace driftgate::runner
