#include "stats/stopping.h"

#include <random>

#include "support/check.h"

namespace driftgate::test {
namespace {

/// Samples of half a millisecond round a level of 1, each `memory` like the one before.
stats::StoppingRule sample(std::mt19937& random, double deviation, double memory) {
  std::normal_distribution<> noise(0, deviation);
  stats::StoppingRule rule;
  for (double wander = noise(random); !rule.done();) {
    wander = (memory * wander) + (std::sqrt(1 - (memory * memory)) * noise(random));
    rule.add(1 + wander, 500e3);
  }
  return rule;
}

TEST_CASE("a steady series stops at the first look, and a wild one when the budget is spent") {
  std::mt19937 random(1);
  CHECK(sample(random, 0.001, 0).size() == 120);
  CHECK(sample(random, 0.5, 0).size() == 1000);
}

TEST_CASE("samples that resemble each other do not pass for precise") {
  std::mt19937 random(2);
  for (const double memory : {0.0, 0.5, 0.9}) {
    int within = 0;
    for (int trial = 0; trial < 200; ++trial) {
      within += std::abs(sample(random, 0.01, memory).level() - 1) <= 0.005 ? 1 : 0;
    }
    CHECK(within >= 180);
  }
}

TEST_CASE("a very slow body stops after three samples") {
  stats::StoppingRule rule;
  while (!rule.done()) {
    rule.add(1, 1e10);
  }
  CHECK(rule.size() == 3);
}

}  // namespace
}  // namespace driftgate::test
