#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "runner/git.h"

namespace driftgate::runner {

/// A branch of a remote that holds histories, each as `runs/<name>.db` and named by its content.
/// Files are only ever added. The checkout, its index and its branches are not touched.
class DataBranch {
 public:
  /// Throws if `source` is in no repository, or `branch` can name no branch.
  DataBranch(const std::filesystem::path& source, std::string remote, std::string branch);

  /// The names of the files on the remote now. Nothing if it has no such branch. Throws if it has
  /// one with anything else on it.
  std::optional<std::vector<std::string>> fetch();

  /// The content of a file that `fetch` has named.
  std::string read(const std::string& name) const;

  /// Adds in one commit those that are not there yet, and returns how many. It starts the branch if
  /// need be, and tries again if someone else has pushed meanwhile.
  std::size_t append(std::span<const std::filesystem::path> files);

 private:
  std::string commit_with(std::span<const std::string> names) const;

  std::filesystem::path top_;
  Git git_;
  std::string remote_;
  std::string branch_;
  std::string tip_;  ///< As last fetched. Empty if there is no branch.
};

}  // namespace driftgate::runner
