#pragma once

#include <string_view>
#include <vector>

#include "core/case_spec.h"
#include "core/metric.h"
#include "core/outcome.h"

namespace driftgate::gate {

struct Limits {
  Limit threshold;
  Limit stale;
  bool threaded = false;  ///< A stored time then has more to allow for.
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

/// Reads "5%", "exact", or an amount in a unit that suits `metric`: "1.5us", "4KiB", "3".
Limit parse_limit(std::string_view text, const Metric& metric);

/// Throws for an unknown metric or a limit that cannot be read.
void validate(const LimitLayer& layer);

/// From weakest to strongest: the metric's default, the project's, the case's own options, and the
/// project's entries for the case, longest pattern last. Within each, a metric's name beats "*".
Limits limits_for(const Metric& metric, const CaseSpec& spec, const ProjectLimits& project);

}  // namespace driftgate::gate
