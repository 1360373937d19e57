#include "profile/breakdown.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace driftgate::profile {

Breakdown largest_parts(const Breakdown& breakdown, std::size_t count) {
  std::vector<std::pair<std::string, double>> parts(breakdown.begin(), breakdown.end());
  std::ranges::stable_sort(parts, std::greater{}, [](const auto& part) { return part.second; });
  Breakdown out;
  std::size_t kept = 0;
  for (const auto& [name, value] : parts) {
    const bool keep = name != kOtherParts && kept < count;
    kept += keep ? 1 : 0;
    out[keep ? name : kOtherParts] += value;
  }
  return out;
}

std::vector<PartChange> differences(const Breakdown& before, const Breakdown& after) {
  std::vector<PartChange> changes;
  double smallest = std::numeric_limits<double>::infinity();
  for (const auto& [name, value] : before) {
    if (name == kOtherParts) {
      continue;
    }
    smallest = std::min(smallest, value);
    const auto now = after.find(name);
    if (const double current = now == after.end() ? 0 : now->second; current != value) {
      changes.push_back({name, value, current, false});
    }
  }
  const auto rest = before.find(kOtherParts);
  const double bound = rest == before.end() ? 0 : std::min(smallest, rest->second);
  for (const auto& [name, value] : after) {
    if (!before.contains(name) && value > bound) {
      changes.push_back({name, bound, value, bound > 0});
    }
  }
  std::ranges::stable_sort(changes, std::greater{},
                           [](const PartChange& part) { return std::abs(part.change()); });
  return changes;
}

}  // namespace driftgate::profile
