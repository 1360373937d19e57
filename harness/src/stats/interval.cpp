#include "stats/interval.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace driftgate::stats {
namespace {

/// P(|T| < sqrt(degrees) tan(angle)), by the finite series that whole degrees of freedom have.
double central_probability(double angle, int degrees) {
  const double cosine = std::cos(angle);
  const bool odd = degrees % 2 != 0;
  double term = odd ? cosine : 1;
  double sum = 0;
  for (int power = odd ? 1 : 0; power <= degrees - 2; power += 2) {
    sum += term;
    term *= cosine * cosine * (power + 1) / (power + 2);
  }
  sum *= std::sin(angle);
  return odd ? (angle + sum) * 2 / std::numbers::pi : sum;
}

}  // namespace

double student_quantile(double tail, int degrees) {
  double low = 0;
  double high = std::numbers::pi / 2;
  for (int i = 0; i < 50; ++i) {
    const double angle = std::midpoint(low, high);
    (central_probability(angle, degrees) < 1 - (2 * tail) ? low : high) = angle;
  }
  return std::sqrt(degrees) * std::tan(low);
}

double margin_of_difference(const Trimmed& first, const Trimmed& second, double tail) {
  double variance = 0;
  double weights = 0;
  for (const Trimmed* side : {&first, &second}) {
    const double own = side->standard_error * side->standard_error;
    variance += own;
    weights += own * own / std::max(static_cast<double>(side->kept) - 1, 1.0);
  }
  if (weights == 0) {
    return 0;
  }
  const int degrees = std::max(static_cast<int>((variance * variance / weights) + 1e-9), 1);
  return student_quantile(tail, degrees) * std::sqrt(variance);
}

}  // namespace driftgate::stats
