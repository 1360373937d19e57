#pragma once

#include "cli/options.h"

/// Each command returns the program's exit status, or throws Error.
namespace driftgate::cli {

inline constexpr int kFailedStatus = 1;
inline constexpr int kErrorStatus = 2;

}  // namespace driftgate::cli
