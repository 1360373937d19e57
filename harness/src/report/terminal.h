#pragma once

#include <cstddef>
#include <cstdio>
#include <string_view>

namespace driftgate::report {

/// Empties the line that a terminal's cursor is on, and goes to its start.
inline constexpr std::string_view kEraseLine = "\r\033[K";

/// Whether `stream` may get escape sequences: it is a terminal, not a dumb one, and NO_COLOR is
/// unset or empty.
bool takes_escapes(std::FILE* stream);

/// The width of a terminal, or 80 if it has none.
std::size_t columns_of(std::FILE* stream);

bool is_pipe(std::FILE* stream);

/// Whether both lead to one place, as after `2>&1`.
bool is_same_file(std::FILE* first, std::FILE* second);

/// A line on standard error, which takes the place of any progress that is drawn there.
void warn(std::string_view message);

}  // namespace driftgate::report
