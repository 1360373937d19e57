#include "core/machine_class.h"

#include <fmt/format.h>

#include <cctype>

#include "core/text.h"

namespace driftgate {
namespace {

/// Lower-case letters, digits and underscores, with one dash for each run of anything else.
std::string slug(std::string_view text) {
  std::string out;
  for (const unsigned char c : text) {
    if (std::isalnum(c) != 0 || c == '_') {
      out += static_cast<char>(std::tolower(c));
    } else if (!out.empty() && out.back() != '-') {
      out += '-';
    }
  }
  if (out.ends_with('-')) {
    out.pop_back();
  }
  return out.empty() ? "none" : out;
}

}  // namespace

std::string machine_class(const Platform& platform, const Metric& metric) {
  const Host& host = platform.host;
  std::string name =
      fmt::format("{}-{}-{}-{}-{}", slug(host.architecture), slug(host.vendor),
                  slug(host.instruction_set), slug(platform.config), slug(platform.flavour));
  if (!platform.profile.empty()) {
    name += "+" + platform.profile;
  }
  if (metric.needs_cpu_model) {
    name += "@" + slug(host.cpu_model);
  }
  if (!platform.gpu_model.empty()) {
    name += "@" + slug(platform.gpu_model);
  }
  return name;
}

bool is_timed_on_cpu_of(const Platform& platform, const std::string& name) {
  const auto parts = split(name, '@');
  if (parts.size() < 2 || parts[1] != slug(platform.host.cpu_model)) {
    return false;
  }
  const std::size_t plus = parts[0].find('+');
  return platform.profile == (plus == std::string::npos ? "" : parts[0].substr(plus + 1));
}

bool needs_cuda_build(const std::string& name) {
  return name.substr(0, name.find_first_of("+@")).ends_with("-cuda") || name.contains("@nvidia");
}

}  // namespace driftgate
