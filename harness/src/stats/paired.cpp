#include "stats/paired.h"

#include <algorithm>
#include <vector>

#include "stats/estimators.h"

namespace driftgate::stats {

double paired_ratio(std::span<const double> own, std::span<const double> other) {
  std::vector<double> ratios(std::min(own.size(), other.size()));
  for (std::size_t i = 0; i < ratios.size(); ++i) {
    ratios[i] = std::max(own[i], kLeastNanoseconds) / std::max(other[i], kLeastNanoseconds);
  }
  return median(std::move(ratios));
}

}  // namespace driftgate::stats
