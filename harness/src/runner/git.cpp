#include "runner/git.h"

#include "core/error.h"
#include "core/text.h"
#include "runner/process.h"

namespace driftgate::runner {

Revision current_revision(const std::filesystem::path& source) {
  Completed git;
  try {
    git = run_to_end({.arguments = {"git", "--no-optional-locks", "status", "--porcelain=v2",
                                    "--branch", "--no-ahead-behind", "--untracked-files=no"},
                      .folder = source,
                      .capture_errors = false});
  } catch (const Error&) {
    return {};
  }
  Revision revision;
  for (const std::string& line : split(git.status == 0 ? git.output : "", '\n')) {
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
