#pragma once

#include <cstdio>

namespace driftgate::report {

/// Whether `stream` may get escape sequences: it is a terminal, not a dumb one, and NO_COLOR is
/// unset or empty.
bool takes_escapes(std::FILE* stream);

}  // namespace driftgate::report
