#include "runner/host.h"

#include <fmt/format.h>
#include <sched.h>
#include <sys/utsname.h>

#include <fstream>
#include <map>

#include "core/text.h"

namespace driftgate::runner {
namespace {

std::string without_noise(const std::string& model) {
  std::string out;
  for (std::string word : split(model.substr(0, model.find('@')), ' ')) {
    word = word.substr(0, word.find('('));  // "Xeon(R)"
    if (word != "CPU" && word != "Processor" && !word.ends_with("GHz")) {
      out += word + " ";
    }
  }
  return out;
}

}  // namespace

Host parse_host(std::string_view architecture, std::string_view cpuinfo) {
  std::map<std::string, std::string, std::less<>> fields;
  for (const std::string_view line : split(cpuinfo, '\n')) {
    if (const std::size_t colon = line.find(':'); colon != std::string_view::npos) {
      fields.emplace(trim(line.substr(0, colon)), trim(line.substr(colon + 1)));
    }
  }
  Host host{std::string(architecture), fields["CPU implementer"], "default", fields["CPU part"]};
  if (const std::string& vendor = fields["vendor_id"]; !vendor.empty()) {
    const std::map<std::string, std::string> short_names{{"GenuineIntel", "intel"},
                                                         {"AuthenticAMD", "amd"}};
    host.vendor = short_names.contains(vendor) ? short_names.at(vendor) : vendor;
    const std::string flags = " " + fields["flags"] + " ";
    if (flags.contains(" avx2 ") && flags.contains(" fma ")) {
      host.instruction_set = "avx2";
    }
    // Clouds give several generations one name, such as "AMD EPYC". The numbers tell them apart.
    host.cpu_model = fmt::format("{}f{}m{}", without_noise(fields["model name"]),
                                 fields["cpu family"], fields["model"]);
  }
  return host;
}

const Host& this_host() {
  static const Host host = [] {
    utsname system{};
    ::uname(&system);
    // The first processor's entry only: the kernel makes the others as they are read, slowly.
    std::ifstream file("/proc/cpuinfo");
    std::string entry;
    for (std::string line; std::getline(file, line) && !line.empty();) {
      entry += line + "\n";
    }
    return parse_host(system.machine, entry);
  }();
  return host;
}

int available_cores() {
  cpu_set_t cores;
  return ::sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : CPU_SETSIZE;
}

}  // namespace driftgate::runner
