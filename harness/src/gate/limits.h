#pragma once

#include <cstdint>
#include <map>
#include <ranges>
#include <string_view>
#include <vector>

#include "core/case_spec.h"
#include "core/metric.h"
#include "core/outcome.h"
#include "core/text.h"

namespace driftgate::gate {

struct Limits {
  Limit threshold;
  Limit stale;
  bool threaded =
      false;  ///< A stored time then has more to allow for, and a count may repeat by luck.
};

/// Limits as one source states them.
struct LimitLayer {
  LimitTexts thresholds;
  LimitTexts stale_limits;
};

/// The limits of `driftgate.json`.
struct ProjectLimits {
  LimitLayer project;
  std::map<std::string, LimitLayer> cases;  ///< By a test's name, in which `*` is a wildcard.
};

/// The patterns among the keys of `entries` that fit a test, from weakest to strongest: the longer
/// ones later, and the test's own name last.
template <class Entry>
std::vector<std::string> patterns_for(const std::string& test_name,
                                      const std::map<std::string, Entry>& entries) {
  std::multimap<std::size_t, std::string> by_strength;
  for (const auto& [pattern, entry] : entries) {
    if (matches_case(pattern, test_name)) {
      by_strength.emplace(pattern == test_name ? SIZE_MAX : pattern.size(), pattern);
    }
  }
  return std::ranges::to<std::vector>(std::views::values(by_strength));
}

/// Reads "5%", "exact", or an amount in a unit that suits `metric`: "1.5us", "4KiB", "3".
Limit parse_limit(std::string_view text, const Metric& metric);

/// Throws for an unknown metric or a limit that cannot be read.
void validate(const LimitLayer& layer);

/// From weakest to strongest: the metric's default, the project's, the case's own options, and the
/// project's entries for the case, longest pattern last. Within each, a metric's name beats "*".
Limits limits_for(const Metric& metric, const CaseSpec& spec, const ProjectLimits& project);

}  // namespace driftgate::gate
