#include "report/observer.h"

#include <fmt/format.h>

#include "core/json.h"

namespace driftgate::report {

std::string observer_lines(const Details& details) {
  std::string out;
  const auto add = [&](const std::string& type, const char* unit, const char* metric,
                       double value) {
    out += fmt::format(
               R"(PyTorchObserver {{"type": {}, "unit": "{}", "metric": "{}", "value": "{:.3f}"}})",
               dump(type, -1), unit, metric, value) +
           "\n";
  };
  double bytes = 0;
  for (const auto& [kind, part] : details.memory) {
    bytes += part;
  }
  if (!details.memory.empty()) {
    add("NET_", "kB", "memory", bytes / 1024);
  }
  for (std::size_t i = 0; i < details.operators.size(); ++i) {
    add(fmt::format("ID_{}_{}_", i, details.operators[i].name), "us", "latency",
        details.operators[i].own / 1e3);
  }
  for (const double nanoseconds : details.iterations) {
    add("NET", "us", "latency", nanoseconds / 1e3);
  }
  return out;
}

}  // namespace driftgate::report
