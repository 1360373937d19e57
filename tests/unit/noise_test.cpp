#include "runner/noise.h"

#include <map>

#include "core/file.h"
#include "support/check.h"

namespace driftgate::test {

TEST_CASE("each source of noise is named with its remedy, and a quiet machine has none") {
  const TemporaryFolder root;
  const auto seen = [&](const std::map<std::string, std::string>& files) {
    for (const auto& [file, content] : files) {
      write_file(root.path() / file, content + "\n");
    }
    std::string out;
    for (const auto& [name, remedy] : runner::noise_sources(root.path(), 4)) {
      out.append(name).append(": ").append(remedy).append("\n");
    }
    return out;
  };
  const std::string cpu = "sys/devices/system/cpu/";
  CHECK(seen({}).empty());
  CHECK(seen({{cpu + "cpu0/cpufreq/scaling_governor", "performance"},
              {cpu + "cpufreq/boost", "0"},
              {"proc/loadavg", "0.30 2.00 2.00 1/100 7"}})
            .empty());
  CHECK_THAT(seen({{cpu + "cpu0/cpufreq/scaling_governor", "powersave"},
                   {cpu + "cpufreq/boost", "1"},
                   {cpu + "smt/active", "1"},
                   {"proc/sys/kernel/randomize_va_space", "0"},
                   {"proc/loadavg", "3.50 2.00 2.00 1/100 7"}}),
             has("governor: 'powersave'") && has("cpupower") && has("turbo: ") && has("smt: ") &&
                 has("layout: ") && has("load: 3.5 of 4 cores"));
}

}  // namespace driftgate::test
