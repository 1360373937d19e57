#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/descriptor.h"

namespace driftgate::standalone {

/// A folder of the build cache, which this process holds alone for as long as the object lives.
class CacheEntry {
 public:
  /// `key` is all that the entry's content follows from, other than the files that it is made from.
  CacheEntry(const std::filesystem::path& parent, std::string_view key);

  const std::filesystem::path& folder() const { return folder_; }

  /// Whether it was finished, and none of the files that it was made from has changed since.
  bool is_current() const;
  /// Empties it, and removes its neighbours that have not been used for a month.
  void start_afresh() const;
  /// Relative paths are within the folder.
  void finish(const std::vector<std::string>& made_from) const;

 private:
  std::filesystem::path receipt() const { return folder_ / "made-from"; }
  std::filesystem::path folder_;
  Descriptor lock_;
};

/// DRIFTGATE_CACHE, or `driftgate/builds` in the user's cache.
std::filesystem::path cache_folder();

/// The files that a compiler's dependency file names.
std::vector<std::string> dependencies_in(std::string_view rule);

}  // namespace driftgate::standalone
