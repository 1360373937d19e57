#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace driftgate {

/// In order of precedence: a test takes the first verdict that any of its metrics has.
enum class Verdict : std::uint8_t {
  Error,
  Regressed,
  Stale,
  NoBaseline,
  Inconclusive,
  Improved,
  Pass,
  Skipped,
  Recorded,  ///< Measured by a refresh, which judges nothing.
  NotGated,  ///< For a metric only: stored and shown, with no say in the test's verdict.
};

constexpr std::string_view name_of(Verdict verdict) {
  constexpr std::array kNames{"error",    "regressed", "stale",   "no-baseline", "inconclusive",
                              "improved", "pass",      "skipped", "recorded",    "not-gated"};
  return kNames.at(static_cast<std::size_t>(verdict));
}

/// Whether a refresh is the way to act on this verdict. Such a run gathers as much evidence as a
/// refresh does.
constexpr bool invites_refresh(Verdict verdict) {
  return verdict == Verdict::Regressed || verdict == Verdict::Stale ||
         verdict == Verdict::NoBaseline || verdict == Verdict::Improved;
}

}  // namespace driftgate
