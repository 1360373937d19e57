#include "stats/estimators.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

namespace driftgate::stats {
namespace {

double mean(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

}  // namespace

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return std::midpoint(values.at((values.size() - 1) / 2), values.at(values.size() / 2));
}

Trimmed trimmed(std::vector<double> values) {
  std::ranges::sort(values);
  const std::size_t cut = values.size() / 6;
  Trimmed out;
  out.kept = values.size() - (2 * cut);
  const double low = values.at(cut);
  const double high = values.at(cut + out.kept - 1);
  out.mean = mean(std::span(values).subspan(cut, out.kept));
  if (out.kept < 2) {
    return out;
  }
  for (double& value : values) {
    value = std::clamp(value, low, high);
  }
  const double centre = mean(values);
  double squares = 0;
  for (const double value : values) {
    squares += (value - centre) * (value - centre);
  }
  out.standard_error = std::sqrt(squares / static_cast<double>(out.kept * (out.kept - 1)));
  out.deviation = out.standard_error * std::sqrt(static_cast<double>(values.size()));
  return out;
}

}  // namespace driftgate::stats
