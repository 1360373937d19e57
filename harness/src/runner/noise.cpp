#include "runner/noise.h"

#include <fmt/format.h>

#include <cstdlib>
#include <fstream>

namespace driftgate::runner {

std::vector<NoiseSource> noise_sources(const std::filesystem::path& root, int cores) {
  const auto word = [&](const std::string& file) {
    std::string first;
    std::ifstream(root / file) >> first;
    return first;
  };
  const std::string cpu = "sys/devices/system/cpu/";
  std::vector<NoiseSource> found;
  if (const std::string governor = word(cpu + "cpu0/cpufreq/scaling_governor");
      !governor.empty() && governor != "performance") {
    found.push_back(
        {"governor",
         fmt::format(
             "'{}' lets the clock follow the load; run cpupower frequency-set -g performance",
             governor)});
  }
  if (word(cpu + "intel_pstate/no_turbo") == "0") {
    found.push_back({"turbo", "the clock follows the temperature; write 1 to /" + cpu +
                                  "intel_pstate/no_turbo"});
  } else if (word(cpu + "cpufreq/boost") == "1") {
    found.push_back(
        {"turbo", "the clock follows the temperature; write 0 to /" + cpu + "cpufreq/boost"});
  }
  if (word(cpu + "smt/active") == "1") {
    found.push_back({"smt", "two threads share each core; write off to /" + cpu + "smt/control"});
  }
  if (word("proc/sys/kernel/randomize_va_space") == "0") {
    found.push_back({"layout",
                     "every process has the same addresses, so their bias never averages out; set "
                     "kernel.randomize_va_space to 2"});
  }
  if (const double load = std::strtod(word("proc/loadavg").c_str(), nullptr); load > 0.25 * cores) {
    found.push_back({"load", fmt::format("{:.1f} of {} cores were busy in the last minute; stop "
                                         "other programs before a refresh",
                                         load, cores)});
  }
  return found;
}

}  // namespace driftgate::runner
