#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/revision.h"
#include "runner/process.h"

namespace driftgate::runner {

/// Runs git in one folder.
class Git {
 public:
  using Arguments = std::vector<std::string>;

  /// `variables` are set on top of this program's own.
  explicit Git(std::filesystem::path folder, Environment variables = {});

  /// What git prints. Nothing if it fails or is not installed.
  std::optional<std::string> ask(const Arguments& arguments) const;

  /// The same without its last newline, or "".
  std::string line(const Arguments& arguments) const;

  /// Throws with git's complaint, for which it runs the command a second time.
  std::string must(const Arguments& arguments) const;

  /// With this program's terminal, where git can ask for a password and complain by itself.
  bool interact(const Arguments& arguments) const;

 private:
  Command command(const Arguments& arguments) const;

  std::filesystem::path folder_;
  Environment environment_;
};

/// The pieces of what git prints with `-z`.
std::vector<std::string> split_at_nul(const std::string& output);

/// The checkout that holds `source`. Without git or outside a repository, only its code is known.
/// The merge that a CI system makes for a pull request goes by the request's head.
Revision current_revision(const std::filesystem::path& source);

}  // namespace driftgate::runner
