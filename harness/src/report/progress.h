#pragma once

#include <cstddef>
#include <string_view>

#include "core/stopwatch.h"

namespace driftgate::report {

/// A bar on standard error: redrawn in place on a terminal, and a line for each step in a log.
class Progress {
 public:
  explicit Progress(std::size_t steps);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  /// The next step begins.
  void start(std::string_view label);

 private:
  std::size_t steps_;
  std::size_t started_ = 0;
  bool terminal_;
  Stopwatch elapsed_;
};

}  // namespace driftgate::report
