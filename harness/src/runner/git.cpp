#include "runner/git.h"

#include <fmt/format.h>

#include <sstream>

#include "baseline/folder.h"
#include "core/error.h"
#include "core/text.h"
#include "runner/ci_checkout.h"
#include "runner/source_code.h"

namespace driftgate::runner {

namespace fs = std::filesystem;

namespace {

/// In an entry of `git status --porcelain=v2`, "1 XY ..." or "u XY ...", the path follows the
/// fields.
std::string path_in(const std::string& entry) {
  std::size_t start = 0;
  for (int fields = entry.starts_with('u') ? 10 : 8; fields > 0; --fields) {
    start = entry.find(' ', start) + 1;
  }
  return entry.substr(start);
}

}  // namespace

Git::Git(fs::path folder, Environment variables)
    : folder_(std::move(folder)), environment_(std::move(variables)) {
  environment_.merge(current_environment());
}

Command Git::command(const Arguments& arguments) const {
  Command out{.arguments = {"git", "--no-optional-locks"},
              .environment = environment_,
              .folder = folder_,
              .capture_errors = false};
  out.arguments.insert(out.arguments.end(), arguments.begin(), arguments.end());
  return out;
}

std::optional<std::string> Git::ask(const Arguments& arguments) const {
  try {
    Completed done = run_to_end(command(arguments));
    return done.status == 0 ? std::optional(std::move(done.output)) : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::string Git::line(const Arguments& arguments) const {
  std::string output = ask(arguments).value_or("");
  if (output.ends_with('\n')) {
    output.pop_back();
  }
  return output;
}

std::string Git::must(const Arguments& arguments) const {
  if (auto output = ask(arguments)) {
    return std::move(*output);
  }
  Command again = command(arguments);
  again.capture_errors = true;
  throw Error(fmt::format("git {} failed in {}: {}", arguments.front(), folder_.string(),
                          trim(run_to_end(again).output)));
}

bool Git::interact(const Arguments& arguments) const {
  return run_in_foreground(command(arguments)) == 0;
}

std::vector<std::string> split_at_nul(const std::string& output) {
  std::vector<std::string> pieces;
  std::istringstream in(output);
  for (std::string piece; std::getline(in, piece, '\0');) {
    pieces.push_back(piece);
  }
  return pieces;
}

Revision current_revision(const fs::path& source) {
  const fs::path top = Git(source).line({"rev-parse", "--show-toplevel"});
  const auto status =
      top.empty() ? std::nullopt
                  : Git(top).ask({"status", "--porcelain=v2", "-z", "--branch", "--no-renames",
                                  "--no-ahead-behind", "--untracked-files=no"});
  Revision revision;
  std::vector<std::string> edited;
  for (const std::string& entry : split_at_nul(status.value_or(""))) {
    const std::string last_word = entry.substr(entry.rfind(' ') + 1);
    if (entry.starts_with("# branch.oid ") && last_word != "(initial)") {
      revision.commit = last_word;
    } else if (entry.starts_with("# branch.head ") && last_word != "(detached)") {
      revision.branch = last_word;
    } else if (!entry.starts_with('#') && !baseline::is_baseline_path(path_in(entry))) {
      revision.dirty = true;
      if (entry.at(3) != '.' && is_code(path_in(entry))) {
        edited.push_back(path_in(entry));
      }
    }
  }
  if (!revision.commit) {
    revision.code = code_of_folder(source);
    return revision;
  }
  revision.code = code_of_checkout(top, edited);
  return as_named_by_ci(std::move(revision), Git(top));
}

}  // namespace driftgate::runner
