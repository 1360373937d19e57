#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace driftgate {

std::string_view trim(std::string_view text);

/// The trimmed pieces between separators, without the empty ones.
std::vector<std::string> split(std::string_view text, char separator);

/// Whether `text` fits a pattern in which `*` stands for any run of characters and all else for
/// itself. Case names may hold brackets and question marks, so those are not special.
bool matches_wildcard(std::string_view pattern, std::string_view text);

/// The same for a test's name, where a case's name also stands for all its axis values:
/// `linalg/mm` fits `linalg/mm/n=64`.
bool matches_case(std::string_view pattern, std::string_view test_name);

/// One word for a POSIX shell.
std::string shell_quote(std::string_view word);

}  // namespace driftgate
