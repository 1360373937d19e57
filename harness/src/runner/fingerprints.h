#pragma once

#include <filesystem>
#include <map>
#include <string>

namespace driftgate::runner {

/// Hashes of files' content. libtorch is a gigabyte, so each is remembered in `cache` for as long
/// as its file is not touched.
class Fingerprints {
 public:
  explicit Fingerprints(std::filesystem::path cache);
  Fingerprints(const Fingerprints&) = delete;
  Fingerprints& operator=(const Fingerprints&) = delete;
  ~Fingerprints();

  /// Fit for a file name. Empty if the file cannot be read.
  std::string of(const std::filesystem::path& file);

 private:
  std::filesystem::path cache_;
  std::map<std::string, std::pair<std::string, std::string>> known_;  ///< Path to stamp and hash.
  bool learnt_ = false;
};

}  // namespace driftgate::runner
