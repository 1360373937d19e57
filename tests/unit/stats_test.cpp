#include <random>

#include "stats/interval.h"
#include "support/check.h"

namespace driftgate::test {

TEST_CASE("the median of odd and even samples") {
  CHECK(stats::median({5}) == 5);
  CHECK(stats::median({9, 1, 5}) == 5);
  CHECK(stats::median({9, 1, 5, 2}) == 3.5);
}

TEST_CASE("a trimmed mean ignores one wild value in eight") {
  const auto wild = stats::trimmed({1, 2, 3, 4, 5, 6, 7, 1e9});
  CHECK(wild.mean == 4.5);
  CHECK(wild.kept == 6);
  // Winsorised: 2 2 3 4 5 6 7 7, whose squares about the mean sum to 30.
  CHECK_THAT(wild.standard_error, near(1));
  CHECK(stats::trimmed({7}).standard_error == 0);
}

TEST_CASE("Student's quantiles agree with the tables") {
  CHECK_THAT(stats::student_quantile(0.025, 1), near(12.706, 1e-3));
  CHECK_THAT(stats::student_quantile(0.025, 2), near(4.303, 1e-3));
  CHECK_THAT(stats::student_quantile(0.05, 5), near(2.015, 1e-3));
  CHECK_THAT(stats::student_quantile(0.001, 10), near(4.144, 1e-3));
  CHECK_THAT(stats::student_quantile(0.025, 120), near(1.980, 1e-3));
}

TEST_CASE("the margin is exceeded about as often as it says") {
  std::mt19937 random(1);
  const auto sample = [&](double deviation) {
    std::vector<double> values(8);
    for (double& value : values) {
      value = std::normal_distribution<>(0, deviation)(random);
    }
    return stats::trimmed(values);
  };
  int exceeded = 0;
  for (int trial = 0; trial < 4000; ++trial) {
    const auto first = sample(1);
    const auto second = sample(3);
    exceeded += second.mean - first.mean > stats::margin_of_difference(first, second, 0.05) ? 1 : 0;
  }
  CHECK(exceeded > 130);
  CHECK(exceeded < 250);
}

}  // namespace driftgate::test
