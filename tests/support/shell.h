#pragma once

#include <fmt/format.h>

#include <filesystem>
#include <string>
#include <vector>

#include "core/file.h"
#include "core/text.h"
#include "runner/process.h"

namespace driftgate::test {

struct Ran {
  int exit = 0;  ///< 128 plus the signal's number, if one killed it.
  std::string output;

  /// The last line, which for a failure is a command.
  std::string last_line() const;
};

/// A temporary folder to run commands in, with a machine lock of its own and none of the variables
/// that steer driftgate.
class Shell {
 public:
  Shell();

  runner::Command command(const std::string& line) const;
  Ran run(const std::string& line) const;

  /// The output of a command that has to succeed.
  std::string must(const std::string& line) const;

  /// The rows of a query over a history, each with its columns joined by '|'.
  std::vector<std::string> query(const std::string& sql,
                                 const std::string& file = ".driftgate/history.db") const;

  std::filesystem::path path(const std::string& relative = "") const { return root_ / relative; }

  runner::Environment environment;

 private:
  TemporaryFolder folder_;
  std::filesystem::path root_;
};

}  // namespace driftgate::test
