#pragma once

#include <sys/types.h>

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/descriptor.h"

namespace driftgate::runner {

using Environment = std::map<std::string, std::string>;

Environment current_environment();

struct Command {
  std::vector<std::string> arguments;  ///< The first is looked up in PATH unless it has a slash.
  Environment environment = current_environment();
  std::filesystem::path folder = {};  ///< Empty: the current one.
  std::vector<int> descriptors = {};  ///< Passed on under the same numbers.
  bool capture_errors = true;         ///< Otherwise standard error is discarded.

  bool operator==(const Command&) const = default;
};

/// A child in a process group of its own. The group is killed with this object, and the child
/// also when this program dies.
class Process {
 public:
  /// Throws if the program cannot be started.
  explicit Process(const Command& command);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  /// Readable when the child has printed. Negative once its output has ended.
  int output_fd() const { return output_.get(); }

  /// Appends some of what the child has printed. Never blocks. False if there was nothing.
  bool read_output(std::string& into);

  /// The wait status, if the child has ended. Never blocks.
  std::optional<int> status();

  void signal(int number) const;

  pid_t pid() const { return pid_; }

 private:
  pid_t pid_ = -1;
  Descriptor output_;
  std::optional<int> status_;
};

struct Completed {
  int status = 0;  ///< As from waitpid, so 0 is success.
  std::string output;
};

Completed run_to_end(const Command& command);

/// Runs a program with this one's input and output. Returns its wait status.
int run_in_foreground(const Command& command);

/// A running process's number and start time, which tells it from a later one of that number.
std::string process_identity(pid_t process);

/// "was killed by signal 11 (Segmentation fault)" or "exited with status 3".
std::string describe_status(int wait_status);

}  // namespace driftgate::runner
