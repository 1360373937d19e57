#pragma once

#include <cstdio>
#include <string>
#include <string_view>

#include "exchange/intake.h"

namespace driftgate::exchange {

/// Tells the format of `in` from its content, reads it, and returns the format's name. JSON Lines
/// are read one at a time; any other file, and any line, may have up to 256 MiB. Throws an Error
/// that starts with `name`.
std::string_view read_results(std::FILE* in, const std::string& name, Intake& intake);

}  // namespace driftgate::exchange
