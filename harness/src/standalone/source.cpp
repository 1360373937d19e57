#include "standalone/source.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/file.h"

namespace driftgate::standalone {
namespace {

std::string pool_option(const char* name, const std::vector<int>& sizes) {
  if (sizes.size() == 1) {
    return fmt::format(".{}({})", name, sizes.front());
  }
  return sizes.empty() ? "" : fmt::format(".{}({{{}}})", name, fmt::join(sizes, ", "));
}

}  // namespace

void write_source(const Source& source, const std::filesystem::path& folder) {
  for (const auto& [name, text] : source) {
    write_file(folder / name, text);
  }
}

std::string literal(std::string_view text) {
  std::string out = "\"";
  for (const unsigned char c : text) {
    const bool plain = c >= ' ' && c <= '~' && c != '"' && c != '\\' && c != '?';
    out += plain ? std::string(1, static_cast<char>(c)) : fmt::format("\\{:03o}", c);
  }
  return out + '"';
}

std::string literals(const std::vector<std::string>& texts) {
  std::vector<std::string> all(texts.size());
  std::ranges::transform(texts, all.begin(), literal);
  return fmt::format("{{{}}}", fmt::join(all, ", "));
}

std::string case_head(const CaseFlags& flags, const std::string& more) {
  std::string options = "driftgate::Options()" + more;
  if (flags.devices.size() == 1) {
    options += ".device(" + literal(flags.devices.front()) + ")";
  } else if (!flags.devices.empty()) {
    options += ".devices(" + literals(flags.devices) + ")";
  }
  options += pool_option("interop_threads", flags.interop_threads);
  options += pool_option("threads", flags.threads);
  options += flags.cold ? R"(.cache("cold"))" : "";
  options += fmt::format(".labels({}).timeout({})", literals(flags.labels), flags.timeout);
  for (const std::string& threshold : flags.thresholds) {
    const std::size_t sign = threshold.find('=');
    options += sign == std::string::npos
                   ? fmt::format(".threshold({})", literal(threshold))
                   : fmt::format(".threshold({}, {})", literal(threshold.substr(0, sign)),
                                 literal(threshold.substr(sign + 1)));
  }
  return fmt::format("DRIFTGATE_CASE({}, {})", literal(flags.name), options);
}

}  // namespace driftgate::standalone
