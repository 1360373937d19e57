#include "core/text.h"

#include <fnmatch.h>

#include <algorithm>
#include <cctype>

namespace driftgate {

std::string_view trim(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
  return text.substr(0, text.find_last_not_of(kSpace) + 1);
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> pieces;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find(separator), text.size());
    if (const auto piece = trim(text.substr(0, end)); !piece.empty()) {
      pieces.emplace_back(piece);
    }
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return pieces;
}

bool matches_wildcard(std::string_view pattern, std::string_view text) {
  std::string escaped;
  for (const char c : pattern) {
    if (c == '[' || c == '?' || c == '\\') {
      escaped += '\\';
    }
    escaped += c;
  }
  return ::fnmatch(escaped.c_str(), std::string(text).c_str(), 0) == 0;
}

bool matches_case(std::string_view pattern, std::string_view test_name) {
  while (!matches_wildcard(pattern, test_name)) {
    const std::size_t slash = test_name.rfind('/');
    if (slash == std::string_view::npos || test_name.find('=', slash) == std::string_view::npos) {
      return false;
    }
    test_name = test_name.substr(0, slash);
  }
  return true;
}

std::string shell_quote(std::string_view word) {
  const auto plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("_-+=/.,:@").contains(static_cast<char>(c));
  };
  if (!word.empty() && std::ranges::all_of(word, plain)) {
    return std::string(word);
  }
  std::string quoted = "'";
  for (const char c : word) {
    quoted += c == '\'' ? std::string(R"('\'')") : std::string(1, c);
  }
  return quoted + "'";
}

}  // namespace driftgate
