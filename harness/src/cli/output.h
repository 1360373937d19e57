#pragma once

#include <cstdio>
#include <filesystem>
#include <string>
#include <string_view>

namespace driftgate::cli {

/// Where `-o` points; "-" is standard output. A file is replaced only by `finish`, in one step.
class Output {
 public:
  /// Throws if `name` is the history that is being read.
  Output(const std::string& name, const std::filesystem::path& history);
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  ~Output();

  void write(std::string_view text);
  void finish();

 private:
  std::filesystem::path file_;
  std::filesystem::path draft_;  ///< Empty for standard output, a pipe or a device.
  std::FILE* stream_ = stdout;
};

}  // namespace driftgate::cli
