#pragma once

#include <algorithm>
#include <array>
#include <string_view>

namespace driftgate::report {

/// The verdicts, and what a series' past can add to them, worst first.
inline constexpr std::array<std::string_view, 13> kStatuses{
    "error",    "regressed", "stale",    "no-baseline", "creep",   "inconclusive", "worsened",
    "improved", "pass",      "recorded", "not-gated",   "skipped", "dormant"};

/// A word that is none of them comes last.
constexpr std::size_t rank_of(std::string_view status) {
  return static_cast<std::size_t>(std::ranges::find(kStatuses, status) - kStatuses.begin());
}

}  // namespace driftgate::report
