#include "cli/misspelling.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "core/error.h"
#include "runner/process.h"

namespace driftgate::cli {
namespace {

constexpr std::array<std::string_view, 13> kSettings{
    "DRIFTGATE_COUNTER", "DRIFTGATE_AGAINST", "DRIFTGATE_BASELINES", "DRIFTGATE_CACHE",
    "DRIFTGATE_DB",      "DRIFTGATE_GPUS",    "DRIFTGATE_LOCK_DIR",  "DRIFTGATE_METRICS",
    "DRIFTGATE_PROFILE", "DRIFTGATE_REQUIRE", "DRIFTGATE_SHARD",     "DRIFTGATE_TIMEOUT",
    "DRIFTGATE_TORCH"};

/// Levenshtein's, ignoring case.
std::size_t edit_distance(std::string_view typed, std::string_view meant) {
  std::vector<std::size_t> row(meant.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const unsigned char letter : typed) {
    std::size_t diagonal = row[0]++;
    for (std::size_t at = 1; at < row.size(); ++at) {
      const std::size_t replaced =
          diagonal + (std::toupper(letter) == std::toupper(meant[at - 1]) ? 0 : 1);
      diagonal = std::exchange(row[at], std::min({row[at] + 1, row[at - 1] + 1, replaced}));
    }
  }
  return row.back();
}

}  // namespace

bool is_slip_for(std::string_view typed, std::string_view meant) {
  // Two edits would turn a short word into any other, unless they swap two letters.
  return edit_distance(typed, meant) <=
         (meant.size() > 6 || std::ranges::is_permutation(typed, meant) ? 2 : 1);
}

void refuse_misspelt_variables() {
  for (const auto& [name, value] : runner::current_environment()) {
    if (std::ranges::count(kSettings, name) != 0) {
      continue;
    }
    for (const std::string_view setting : kSettings) {
      // As in `is_slip_for`, but the prefix makes no name long.
      if (edit_distance(name, setting) <= (setting.size() > 15 ? 2 : 1)) {
        throw Error(fmt::format("{} is no setting; did you mean {}?", name, setting));
      }
    }
  }
}

}  // namespace driftgate::cli
