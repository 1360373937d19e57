#pragma once

#include <string>

#include "cli/commands.h"

namespace driftgate::cli {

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
