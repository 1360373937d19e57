#pragma once

#include <string>
#include <vector>

#include "core/outcome.h"

namespace driftgate::baseline {

/// What a finished run has to offer as baselines, without measuring again.
struct Adoption {
  std::vector<MetricOutcome> metrics = {};
  std::string refusal = {};  ///< Why it offers nothing. Empty if there is just nothing to take.
};

/// A run gives all that would settle its verdict, or nothing: its counts, and those of its times
/// that the verdict is about.
Adoption adoption_from(const CaseOutcome& run);

}  // namespace driftgate::baseline
