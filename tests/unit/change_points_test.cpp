#include "stats/change_points.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <random>

#include "db/timestamp.h"
#include "stats/estimators.h"
#include "stats/exact_steps.h"
#include "stats/median_finder.h"
#include "support/check.h"

namespace driftgate::test {
namespace {

using Places = std::vector<std::size_t>;
using Values = std::vector<double>;

Places places(const std::vector<stats::Segment>& segments) {
  Places out;
  for (std::size_t i = 1; i < segments.size(); ++i) {
    out.push_back(segments[i].begin);
  }
  return out;
}

Places noisy(const Values& values) { return places(stats::noisy_segments(values, 0.01)); }

Places exact(const Values& values) { return places(stats::exact_segments(values)); }

}  // namespace

TEST_CASE("flat series raise hardly an alarm, whatever their noise") {
  std::mt19937 random(1);
  std::normal_distribution<double> normal;
  std::cauchy_distribution<double> cauchy;
  double wander = 0;
  const std::vector<std::function<double()>> noises{
      [&] { return 20 * cauchy(random); },
      [&] { return normal(random) + (random() % 10 == 0 ? 300 : 0); },
      [&] { return normal(random) + (random() % 2 == 0 ? 100 : 0); },
      [&] { return 50 * std::round(0.4 * normal(random)); },
      [&] { return wander = (0.5 * wander) + (20 * normal(random)); }};
  int alarms = 0;
  for (const auto& noise : noises) {
    for (std::size_t trial = 0; trial < 200; ++trial) {
      Values values(10 + (2 * trial));
      std::ranges::generate(values, [&] { return 1000 + noise(); });
      alarms += noisy(values).empty() ? 0 : 1;
    }
  }
  CHECK(alarms <= 10);
}

TEST_CASE("steps are found among heavy tails, wherever they lie") {
  std::mt19937 random(2);
  std::student_t_distribution<double> noise(3);
  int located = 0;
  for (std::size_t first = 10; first < 110; ++first) {
    Values values(300);
    for (std::size_t i = 0; i < values.size(); ++i) {
      values[i] = (i >= first && i < 2 * first ? 1100 : 1000) + (10 * noise(random));
    }
    located += noisy(values) == Places{first, 2 * first} ? 1 : 0;
  }
  CHECK(located >= 90);
}

TEST_CASE("three values make a level if the step is clear, and one or two are a spike") {
  CHECK(noisy({100, 101, 99, 150, 151, 149}) == Places{3});
  Values values(40);
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] = 100 + (static_cast<double>(i * 7 % 5) / 2);
  }
  values[0] = values[20] = values[21] = values[38] = values[39] = 200;
  CHECK(noisy(values).empty());
  values[0] = values[20] = values[21] = 100;
  values[37] = 201;
  CHECK(noisy(values) == Places{37});
  // A series that has had a spike of that size needs more.
  values[0] = values[36] = values[35] = 200;
  CHECK(noisy(values) == Places{35});
}

TEST_CASE("a slope or a staircase is not taken for correlated noise") {
  std::mt19937 random(3);
  std::normal_distribution<double> noise(0, 5);
  Values slope;
  Values stairs;
  for (int i = 0; i < 60; ++i) {
    slope.push_back(1000 + (3 * i) + noise(random));
    stairs.push_back(1000 + (10 * (i - (i % 10))) + noise(random));
  }
  CHECK_FALSE(noisy(slope).empty());
  CHECK(noisy(stairs) == Places{10, 20, 30, 40, 50});
}

TEST_CASE("the quick median agrees with sorting, with ties and without") {
  std::mt19937 random(4);
  stats::MedianFinder finder;
  for (std::size_t trial = 0; trial < 600; ++trial) {
    Values values(1 + (trial / 3));
    const unsigned kinds = trial % 2 == 0 ? 4 : 1'000'000;
    std::ranges::generate(values, [&] { return static_cast<double>(random() % kinds); });
    REQUIRE(finder.of(values) == stats::median(values));
  }
}

TEST_CASE("series that are empty, short, constant or extreme have one level at most") {
  CHECK(stats::noisy_segments({}, 0.01).empty());
  for (const double value : {0.0, 0.1, -3.0, 1e-300, 1e300}) {
    for (const std::size_t count : {1, 2, 5, 6, 7, 100}) {
      const auto segments = stats::noisy_segments(Values(count, value), 0.01);
      REQUIRE(segments.size() == 1);
      CHECK(segments[0].level == value);
    }
  }
}

TEST_CASE("every lasting move of an exact count is a step, and a lone spike is none") {
  CHECK(exact({5, 6}) == Places{1});
  CHECK(exact({5, 5, 9, 5, 5}).empty());
  CHECK(exact({5, 5, 9, 9, 5}) == Places{2, 4});
  CHECK(exact({5, 9, 7, 7}) == Places{1, 2});
  CHECK(exact({500, 900, 501, 501}) == Places{2});
  CHECK(stats::looks_exact(Values{5, 5, 5, 9, 5, 5, 6, 6}));
  CHECK_FALSE(stats::looks_exact(Values{5, 5, 6, 6, 5, 5, 6, 6, 5, 5}));
}

TEST_CASE("timestamps are read in any zone, and only if the date exists") {
  for (const char* text : {"2024-02-29T12:30:00Z", "2024-02-29 12:30", "2024-02-29T14:00:00+01:30",
                           "2024-02-29T07:30:00.0004-0500", "2024-03-01T00:30+12"}) {
    CHECK(db::parse_timestamp(text) == 1'709'209'800'000);
  }
  CHECK(db::format_timestamp(-1) == "1969-12-31T23:59:59.999Z");
  for (const char* text : {"", "2023-02-29", "2024-1-1", "2024-01-01T24:00", "2024-01-01T10:00x"}) {
    CHECK_FALSE(db::parse_timestamp(text));
  }
}

}  // namespace driftgate::test
