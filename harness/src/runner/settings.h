#pragma once

#include <filesystem>
#include <set>
#include <string>

#include "core/metric.h"

namespace driftgate::runner {

/// What flags, variables and defaults come to for one command.
struct Settings {
  std::filesystem::path source;
  std::filesystem::path build;
  std::string config;
  bool pairs = true;
  std::filesystem::path against;  ///< Another build folder. Empty: the kept copies.
  std::filesystem::path baselines;
  std::filesystem::path database;
  std::filesystem::path lock_folder;
  std::filesystem::path shim;
  std::filesystem::path spy;
  std::string valgrind = "valgrind";
  bool use_callgrind = false;  ///< Also on x86-64.
  MetricSelection metrics;
  std::set<std::string, std::less<>> required;  ///< Devices and metrics.
  std::string profile;
  double timeout_seconds = 60;
  bool ci = false;
  bool allow_busy = false;  ///< A refresh stores times that were taken on a busy machine.
  /// The process of the ctest that runs this test, or 0.
  int ctest = 0;

  std::filesystem::path copies() const { return database.string() + "-copies"; }
};

}  // namespace driftgate::runner
