#include "core/measurement.h"

#include <algorithm>
#include <functional>

#include "stats/estimators.h"

namespace driftgate {

double Measurement::value() const {
  return kind == MetricKind::Time ? stats::trimmed(samples).mean : stats::median(samples);
}

bool Measurement::exact() const {
  return kind == MetricKind::Count &&
         std::ranges::adjacent_find(samples, std::not_equal_to{}) == samples.end();
}

bool Measurement::has_former_method() const {
  return kind == MetricKind::Count &&
         (method == "step" || method == "callgrind" || method == "shim" || method == "trigger");
}

}  // namespace driftgate
