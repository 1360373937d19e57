#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace driftgate {

/// Refuses a file over 256 MiB.
std::string read_file(const std::filesystem::path& file);

/// The new content of a file, on its disk and ready to replace it. Creates the folders above it.
class Draft {
 public:
  Draft(std::filesystem::path file, std::string_view content);
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft();

  void commit();

 private:
  std::filesystem::path file_;
  std::filesystem::path draft_;  ///< Empty once it is committed.
};

/// Replaces `file` in one step, so a reader or a crash finds the old content or the new, whole.
void write_file(const std::filesystem::path& file, std::string_view content);

/// Changes whenever `file` is replaced or written. Empty if there is no such file.
std::string file_stamp(const std::filesystem::path& file);

/// By their spelling alone.
bool is_within(const std::filesystem::path& file, const std::filesystem::path& folder);

std::filesystem::path own_executable();

/// A new, private folder that is removed with its content.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace driftgate
