#include "baseline/case_path.h"

#include <fmt/format.h>

#include <cctype>

#include "core/hash.h"

namespace driftgate::baseline {
namespace {

/// File systems allow 255 bytes.
constexpr std::size_t kMaxComponentBytes = 200;

std::string encode(std::string_view component) {
  if (component.empty()) {
    return "%";
  }
  // Dots are escaped where they would make "..", ".git", or a folder named like a baseline file.
  const bool escape_dots =
      component.starts_with('.') || component.ends_with('.') || component.ends_with(".json");
  const std::string_view plain = escape_dots ? "_-=+," : "_-=+,.";
  std::string out;
  for (const char c : component) {
    const auto byte = static_cast<unsigned char>(c);
    out += std::isalnum(byte) != 0 || plain.contains(c) ? std::string(1, c)
                                                        : fmt::format("%{:02X}", byte);
  }
  if (out.size() > kMaxComponentBytes) {
    return fmt::format("{}~{:016x}", out.substr(0, kMaxComponentBytes), stable_hash(component));
  }
  return out;
}

}  // namespace

std::filesystem::path case_path(std::string_view case_name) {
  std::filesystem::path path;
  for (std::size_t slash = case_name.find('/'); slash != std::string_view::npos;
       slash = case_name.find('/')) {
    path /= encode(case_name.substr(0, slash));
    case_name.remove_prefix(slash + 1);
  }
  return path / (encode(case_name) + ".json");
}

}  // namespace driftgate::baseline
