#include <random>

#include "gate/compare.h"
#include "gate/rules.h"
#include "gate/times.h"
#include "support/check.h"
#include "support/records.h"

namespace driftgate::test {
namespace {

using enum Verdict;

gate::Limits defaults(std::string_view metric) {
  return gate::limits_for(metric_named(metric), {}, {});
}

Verdict verdict(const Measurement& baseline, const Measurement& now) {
  return gate::compare(baseline, now, defaults(now.metric)).verdict;
}

/// The gate's loop: one process after another, until there is a verdict.
template <class Draw>
Verdict sequential(const Measurement& baseline, Draw draw) {
  Measurement now = measured("time", {draw()});
  while (!gate::compare(baseline, now, defaults("time")).settled) {
    now.samples.push_back(draw());
  }
  return verdict(baseline, now);
}

/// The same for pairs, whose ratios `draw` gives.
template <class Draw>
Verdict paired(Draw draw) {
  Measurement now = measured("time", {});
  gate::Comparison comparison{.settled = false};
  while (!comparison.settled) {
    now.samples.push_back(1000 * now.ratios.emplace_back(draw()));
    comparison = gate::compare_paired(nullptr, now, defaults("time"));
  }
  return comparison.verdict;
}

}  // namespace

TEST_CASE("a count's verdict changes exactly at its limits") {
  const auto baseline = count_of(10'000);
  CHECK(verdict(baseline, count_of(10'101)) == Regressed);
  CHECK(verdict(baseline, count_of(10'100)) == Pass);
  CHECK(verdict(baseline, count_of(9'900)) == Pass);
  CHECK(verdict(baseline, count_of(9'899)) == Improved);
  CHECK(verdict(baseline, count_of(9'000)) == Improved);
  CHECK(verdict(baseline, count_of(8'999)) == Stale);
}

TEST_CASE("allocations are exact, from zero too") {
  CHECK(verdict(count_of(500, "allocations"), count_of(501, "allocations")) == Regressed);
  CHECK(verdict(count_of(0, "allocations"), count_of(1.0 / 64, "allocations")) == Regressed);
  CHECK(verdict(count_of(0, "allocations"), count_of(0, "allocations")) == Pass);
  CHECK(verdict(count_of(0, "allocated_bytes"), count_of(8, "allocated_bytes")) == Regressed);
}

TEST_CASE("only a pass is given on one process") {
  CHECK(verdict(count_of(100), measured("instructions", {100})) == Pass);
  CHECK(verdict(count_of(100), measured("instructions", {900})) == Inconclusive);
  CHECK(verdict(time_of(100), measured("time", {101})) == Pass);
  CHECK(verdict(time_of(100), measured("time", {900})) == Inconclusive);
  CHECK(verdict(time_of(100), measured("time", {10})) == Inconclusive);
}

TEST_CASE("a threaded count that only happens to repeat three times is given more processes") {
  const auto settled = [](std::vector<double> samples) {
    CaseSpec threaded;
    threaded.threads = 2;
    return gate::compare(count_of(100), measured("instructions", std::move(samples)),
                         gate::limits_for(metric_named("instructions"), threaded, {}))
        .settled;
  };
  CHECK_FALSE(settled({120, 120, 120}));
  CHECK_FALSE(settled({120, 120, 120, 120, 120, 100}));
  CHECK(settled({120, 120, 120, 120, 120, 120}));
  CHECK(settled({95, 95, 95}));
}

TEST_CASE("on one thread, two processes that show a rise make an exact count red") {
  const auto compared = [](std::vector<double> samples) {
    return gate::compare(count_of(100), measured("instructions", std::move(samples)),
                         defaults("instructions"));
  };
  CHECK_FALSE(compared({120}).settled);
  CHECK(compared({120, 100, 100, 120}).verdict == Regressed);
  CHECK(compared({120, 100, 100, 120}).settled);
  CHECK(compared({120, 100, 100, 100, 100, 100, 100, 100}).verdict == Pass);
}

TEST_CASE("the clock excuses no more than its own share of a count") {
  const auto excused = [](double now, double held_up) {
    return gate::follows_the_clock(count_of(1000), count_of(now), {held_up, 5},
                                   defaults("instructions"));
  };
  CHECK(excused(1100, 1500));        // 100 of it follows the clock.
  CHECK_FALSE(excused(1300, 1700));  // The same 100.
  CHECK(excused(800, 1200));
  CHECK(excused(1200, 300));         // A spinning wait.
  CHECK_FALSE(excused(2400, 1000));  // Another path.
  CHECK_FALSE(excused(800, 800));
}

TEST_CASE("a body that does nothing is stale whatever the limits") {
  const gate::Limits wide{{5, true}, {5, true}};
  CHECK(gate::compare(count_of(100), count_of(0), wide).verdict == Stale);
}

TEST_CASE("a change within the threshold is never stale") {
  const gate::Limits limits{{2, false}, {0.1, true}};
  CHECK(gate::compare(count_of(3), count_of(1), limits).verdict == Pass);
}

TEST_CASE("a count that does not repeat is allowed its spread") {
  const auto baseline = measured("allocations", {100, 104, 101, 103, 102, 100, 104, 102});
  CHECK(verdict(baseline, measured("allocations", {107})) == Pass);
  CHECK(verdict(baseline, count_of(109, "allocations")) == Regressed);
  CHECK(verdict(baseline, measured("allocations", {150, 150, 150, 150, 150, 150, 150, 100})) ==
        Inconclusive);
}

TEST_CASE("where higher is better, less is a regression") {
  auto baseline = count_of(1000);
  auto now = count_of(950);
  baseline.better = now.better = Better::Higher;
  CHECK(verdict(baseline, now) == Regressed);
  CHECK(verdict(now, baseline) == Improved);
}

TEST_CASE("the verdicts on a steady time") {
  CHECK(verdict(time_of(1000), time_of(1100)) == Regressed);
  CHECK(verdict(time_of(1000), time_of(1040)) == Pass);
  CHECK(verdict(time_of(1000), time_of(900)) == Improved);
  CHECK(verdict(time_of(1000), time_of(700)) == Stale);
}

TEST_CASE("a slow machine is not slow code") {
  auto baseline = time_of(1000);
  auto now = time_of(1300);
  baseline.probes[kClockProbe] = time_of(50).samples;
  now.probes[kClockProbe] = time_of(65).samples;
  const auto comparison = gate::compare(baseline, now, defaults("time"));
  CHECK(comparison.verdict == Pass);
  CHECK(comparison.visible > 0.1);
  CHECK_THAT(comparison.note, has("+0.0% when the clock's own change") || has("-0.0% when"));
  now.samples = time_of(3000).samples;
  CHECK(verdict(baseline, now) == Regressed);
}

TEST_CASE("a faster clock hides no slowdown of a body that follows it, and condemns no other") {
  std::mt19937 random(5);
  std::normal_distribution<> noise;
  const auto session = [&](double time, double clock, double follows) {
    Measurement out = measured("time", {});
    for (std::size_t i = 0; i < gate::kLooks.back(); ++i) {
      const double cycle =
          out.probes[kClockProbe].emplace_back(clock * (1 + (0.015 * noise(random))));
      out.samples.push_back(time * std::pow(cycle, follows) * (1 + (0.003 * noise(random))));
    }
    return out;
  };
  for (int trial = 0; trial < 50; ++trial) {
    CHECK(verdict(session(1000, 1, 1), session(1150, 0.9, 1)) == Regressed);
    CHECK(verdict(session(1000, 1, 1), session(1000, 1.1, 1)) == Pass);
    CHECK(verdict(session(1000, 1, 0), session(1000, 0.8, 0)) == Pass);
  }
}

TEST_CASE("slow main memory excuses a large body by as much, and no more") {
  const auto large = [](double time, double probe) {
    Measurement out = time_of(time);
    out.probes[kMainMemoryProbe] = time_of(probe).samples;
    return out;
  };
  const auto verdict = [&](double time, double probe) {
    return gate::compare(large(1000, 200), large(time, probe), {{0.05, true}, {0.25, true}})
        .verdict;
  };
  CHECK(verdict(1250, 200) == Verdict::Regressed);
  CHECK(verdict(1250, 250) == Verdict::Inconclusive);
  CHECK(verdict(2000, 250) == Verdict::Regressed);
  CHECK(verdict(700, 140) != Verdict::Stale);
}

TEST_CASE("what no probe sees between two cores fails no threaded body, and a doubling does") {
  // One matrix product on two cores of a virtual machine, a minute apart.
  auto baseline = measured("time", {4381, 4342, 4252, 4288, 4296, 4312, 4397, 4346});
  baseline.probes[kClockProbe] = {77.5, 78.0, 76.1, 76.5, 76.8, 77.8, 78.7, 77.7};
  auto now = measured("time", {4884, 4905, 4868, 4891, 4896, 4860, 4696, 4853});
  now.probes[kClockProbe] = {72.0, 72.3, 72.8, 71.9, 72.0, 71.7, 72.1, 71.8};
  CaseSpec spec;
  spec.threads = 2;
  const gate::Limits limits = gate::limits_for(metric_named("time"), spec, {});
  CHECK(gate::compare(baseline, now, limits).verdict == Inconclusive);
  CHECK(gate::compare(baseline, time_of(8600), limits).verdict == Regressed);
}

TEST_CASE("a lucky layout is set against the baseline's, and excuses no slowdown") {
  // One process in four is a tenth faster, as with a layer norm.
  const auto session = [](double level, std::size_t processes) {
    Measurement out = measured("time", {});
    while (out.samples.size() < processes) {
      out.samples.push_back(level * (out.samples.size() % 4 == 1 ? 0.9 : 1));
    }
    return out;
  };
  CHECK(verdict(session(1000, 8), session(1000, 24)) == Pass);
  CHECK(verdict(session(1000, 8), session(1130, 24)) == Inconclusive);
  CHECK(verdict(session(1000, 8), session(1300, 24)) == Regressed);
}

TEST_CASE("a pair's disturbed memory probe does not call the stored test off") {
  auto baseline = time_of(1000);
  baseline.probes[kMemoryProbe] = time_of(90).samples;
  auto now = measured("time", {1900});
  now.probes[kMemoryProbe] = {180};
  CHECK(gate::suspicion(baseline, now, defaults("time")) == Regressed);
  now.samples = {1020};
  CHECK(gate::suspicion(baseline, now, defaults("time")) == Pass);
}

TEST_CASE("all the looks together keep to the error rate, at a change of just the threshold") {
  std::mt19937 random(11);
  std::lognormal_distribution<> noise(std::log(1.05), 0.03);
  constexpr int kTrials = 2000;
  int failures = 0;
  for (int trial = 0; trial < kTrials; ++trial) {
    failures += paired([&] { return noise(random); }) == Regressed ? 1 : 0;
  }
  CHECK(failures > 0);
  CHECK(failures <= 0.05 * kTrials);
}

TEST_CASE("heavy-tailed noise fails no unchanged code, and hides no doubling") {
  std::mt19937 random(7);
  const auto draw = [&](double centre) {
    const bool disturbed = random() % 10 == 0;
    return centre * std::normal_distribution<>(1, 0.02)(random) *
           (disturbed ? 1 + std::exponential_distribution<>(5)(random) : 1);
  };
  std::map<Verdict, int> unchanged;
  std::map<Verdict, int> doubled;
  for (int trial = 0; trial < 1000; ++trial) {
    Measurement baseline = measured("time", {});
    while (!gate::is_complete(baseline)) {
      baseline.samples.push_back(draw(1000));
    }
    ++unchanged[sequential(baseline, [&] { return draw(1000); })];
    ++doubled[sequential(baseline, [&] { return draw(2000); })];
  }
  CHECK(unchanged[Regressed] + unchanged[Stale] == 0);
  CHECK(unchanged[Inconclusive] <= 30);
  CHECK(doubled[Regressed] >= 980);
  CHECK(doubled[Pass] == 0);
}

TEST_CASE("suites of 200 heavy-tailed pairs stay green, and power grows with the slowdown") {
  std::mt19937 random(34);
  std::student_t_distribution<> noise(3);
  const auto failures = [&](double slowdown) {
    int failed = 0;
    for (int test = 0; test < 200; ++test) {
      failed +=
          paired([&] { return slowdown * std::exp(0.01 * noise(random)); }) == Regressed ? 1 : 0;
    }
    return failed;
  };
  for (int suite = 0; suite < 50; ++suite) {
    REQUIRE(failures(1) == 0);
  }
  CHECK(failures(1.02) == 0);
  CHECK(failures(1.05) <= 10);
  CHECK(failures(1.1) >= 198);
}

TEST_CASE("a limit is loose when it is far beyond both the default and the baseline's noise") {
  const auto is_loose = [](const Measurement& baseline, const char* limit) {
    return gate::is_loose(baseline, gate::parse_limit(limit, metric_named(baseline.metric)));
  };
  CHECK_FALSE(is_loose(count_of(10'000), "5%"));
  CHECK(is_loose(count_of(10'000), "10%"));
  CHECK(is_loose(count_of(10'000), "501"));
  CHECK_FALSE(is_loose(measured("instructions", {9'800, 10'000, 10'200}), "10%"));
  CHECK_FALSE(is_loose(count_of(0, "allocations"), "exact"));
  CHECK_FALSE(is_loose(count_of(100, "allocations"), "2"));
  CHECK_FALSE(is_loose(time_of(1000), "25%"));
  CHECK(is_loose(time_of(1000), "30%"));
  CHECK_FALSE(is_loose(measured("time", {900, 1100, 950, 1050, 1000, 850, 1150, 1000}), "30%"));
}

TEST_CASE("a refresh adopts any change of a count, and only a real one of a time") {
  CHECK(gate::has_moved(count_of(10'000), count_of(10'001), defaults("instructions")));
  CHECK_FALSE(gate::has_moved(count_of(10'000), count_of(10'000), defaults("instructions")));
  CHECK_FALSE(gate::has_moved(time_of(1000), time_of(1020), defaults("time")));
  CHECK(gate::has_moved(time_of(1000), time_of(1060), defaults("time")));
  CHECK(gate::has_moved(time_of(1000), time_of(940), defaults("time")));
}

TEST_CASE("figures from different methods are not compared") {
  gate::Expectation expected;
  expected.metric = &metric_named("time");
  expected.baseline = time_of(1000);
  gate::Evidence evidence;
  evidence.measurement = time_of(1000);
  evidence.measurement->method = "another";
  CHECK(gate::judge(expected, evidence).verdict == NoBaseline);
}

TEST_CASE("a test takes the first verdict of its metrics") {
  const std::vector weakest_first{Pass,  Improved,  Inconclusive,  NoBaseline,
                                  Stale, Regressed, Verdict::Error};
  std::vector<MetricOutcome> metrics(1);
  metrics[0].verdict = NotGated;
  CHECK(gate::overall(metrics) == NoBaseline);
  for (const Verdict next : weakest_first) {
    metrics.emplace_back().verdict = next;
    CHECK(gate::overall(metrics) == next);
  }
}

}  // namespace driftgate::test
