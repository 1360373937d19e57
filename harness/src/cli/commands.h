#pragma once

#include <string>

#include "cli/options.h"
#include "history/comparison.h"
#include "history/trend.h"

/// Each command returns the program's exit status, or throws Error.
namespace driftgate::cli {

inline constexpr int kFailedStatus = 1;
inline constexpr int kErrorStatus = 2;

struct RunOptions {
  Selection selection;
  std::string worker;  ///< Only this executable's tests.
  bool ctest = false;
  bool list = false;
};
int run(const CommonOptions& common, const RunOptions& options);

/// Writes the CTest script of each executable in the build.
int discover(const CommonOptions& common);

/// Runs when an executable is linked, and never fails the build.
int note_baselines(const CommonOptions& common);

struct RefreshOptions {
  Selection selection;
  bool replace_toolchain = false;
  bool new_machine = false;
  bool rewrite = false;
  bool allow_busy = false;
};
int refresh(const CommonOptions& common, const RefreshOptions& options);

struct StatusOptions {
  Selection selection;
  bool check = false;
};
int status(const CommonOptions& common, const StatusOptions& options);

int trend(const CommonOptions& common, const history::TrendQuery& query);

struct CompareOptions {
  history::ComparisonQuery query;
  bool inclusive = false;
};
int compare(const CommonOptions& common, const CompareOptions& options);

struct ProfileOptions {
  std::string case_name;
  std::vector<std::string> profiler;  ///< The start of a command. Empty: Callgrind.
  std::string output = "callgrind.out";
};
int profile(const CommonOptions& common, const ProfileOptions& options);

struct CalibrateOptions {
  Selection selection;
  std::size_t processes = 40;
};
int calibrate(const CommonOptions& common, const CalibrateOptions& options);

int doctor(const CommonOptions& common);

}  // namespace driftgate::cli
