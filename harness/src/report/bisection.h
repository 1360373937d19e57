#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/outcome.h"

namespace driftgate::report {

/// One commit that a bisection has tried.
struct BisectStep {
  std::string commit;
  std::string subject;
  std::string state = "skip";  ///< Or "good" or "bad".
  /// A paired time is the good commit's time, scaled by the pairs' ratio.
  std::optional<double> value = {};
  std::optional<Measurement> measurement = {};
  std::string note = {};  ///< Why it was skipped.
};

struct Bisection {
  enum class Result : std::uint8_t {
    Found,
    Ambiguous,      ///< Skipped commits hide which of the suspects it is.
    Unconfirmed,    ///< The suspect and its parent did not differ when they were measured again.
    NotReproduced,  ///< The two ends measure the same.
    Inconclusive,   ///< The two ends could not be told apart, nor called the same.
    BeforeTheFork,  ///< The merge base of the two ends is already like the bad one.
  };

  Result result = Result::NotReproduced;
  CaseOutcome ends;  ///< The bad commit, gated against the good one.
  std::string metric;
  std::string unit;
  std::vector<BisectStep> steps;     ///< The good end, the bad end, then in the order tried.
  std::vector<BisectStep> suspects;  ///< Oldest first.
  std::optional<BisectStep> parent;  ///< The only suspect's, if it could be measured.
  std::vector<std::string> clues;    ///< For a difference that was not reproduced.
};

std::string bisection_text(const Bisection& bisection);
std::string bisection_json(const Bisection& bisection);

/// "1a2b3c4d5e6f Use a map".
std::string commit_line(const BisectStep& step);

/// One line on what a step has found, for as soon as it is known. The bisection has its two ends.
std::string verdict_line(const Bisection& bisection, const BisectStep& step);

}  // namespace driftgate::report
