// The parts of history_scale.py and change_points.py that call the library. Each prints JSON.
//   history_driver fill DB CASES < HASHES  a run of each case, with four metrics, at each commit
//   history_driver store DB                the seconds that it takes to store each of 200 runs
//   history_driver detect < SERIES         the changes in a JSON list of lists, and the seconds

#include <fmt/format.h>

#include <iostream>
#include <random>

#include "core/json.h"
#include "core/stopwatch.h"
#include "db/batch.h"
#include "db/timestamp.h"
#include "history/changes.h"
#include "support/records.h"

namespace driftgate {
namespace {

constexpr const char* kMachine = "x86_64-amd-avx2-release-cuda";
constexpr std::array kMetrics{"time", "instructions", "gpu.time", "allocations"};

/// Times have Student's t noise of 2% and step by 10% once in 1,000 commits. Counts are exact, and
/// step once in 100. The times have no record, as after an import, which keeps the file small.
class Simulation {
 public:
  /// Moves a series on by one commit. Its baseline holds its level.
  void advance(const char* name, db::StoredMetric& metric) {
    const bool timed = std::string_view(name).ends_with("time");
    const bool steps = random_() % (timed ? 1000 : 100) == 0;
    double level = metric.baseline.value_or(10'000);
    if (steps) {
      level = std::round(level * (random_() % 2 == 0 ? 1.1 : 1 / 1.1));
    }
    if (level != metric.baseline) {
      const Measurement record = test::count_of(level, name);
      metric = {.metric = name,
                .unit = record.unit,
                .machine = kMachine,
                .verdict = "pass",
                .baseline = level,
                .record = timed ? "" : dump(measurement_to_json(record), -1)};
    }
    metric.value = level * (timed ? 1 + (0.02 * noise_(random_)) : 1);
  }

  std::string uid() { return fmt::format("{:016x}{:016x}", random_(), random_()); }

 private:
  std::mt19937_64 random_{1};
  std::student_t_distribution<double> noise_{3};
};

Json fill(const std::string& file, std::size_t cases) {
  const auto store = db::Store::open_or_create(file);
  db::Batch batch(store);
  Simulation simulation;
  std::vector<db::StoredRun> runs(cases);
  db::Moment moment = db::parse_timestamp("2020-01-01").value_or(0);
  std::size_t results = 0;
  for (std::string hash; std::cin >> hash;) {
    for (std::size_t i = 0; i < cases; ++i) {
      db::StoredRun& run = runs[i];
      run.uid = simulation.uid();
      run.case_name = fmt::format("suite/case{}", i);
      run.purpose = "gate";
      run.verdict = "pass";
      run.revision = {hash, "main", false, hash.substr(0, 16)};
      run.toolchain = {{"compiler", "GNU 14.2.0"}, {"libtorch", "2.14.1"}};
      run.recorded_at = db::format_timestamp(moment += 1000);
      run.metrics.resize(kMetrics.size());
      for (std::size_t m = 0; m < kMetrics.size(); ++m) {
        simulation.advance(kMetrics.at(m), run.metrics[m]);
      }
      results += batch.add(run);
    }
  }
  batch.commit();
  return results;
}

/// As in the gate, each run opens the file, writes, and waits for the disk.
Json store(const std::string& file) {
  std::random_device random;
  Json seconds = Json::array();
  for (int i = 0; i < 200; ++i) {
    CaseOutcome outcome;
    outcome.case_name = fmt::format("suite/case{}", i);
    outcome.verdict = Verdict::Pass;
    for (const char* name : kMetrics) {
      MetricOutcome& metric = outcome.metrics.emplace_back();
      Measurement now = test::count_of(random(), name);
      for (int function = 0; now.metric == "instructions" && function < 200; ++function) {
        now.breakdowns[kByFunction][fmt::format("at::native::function_{}", function)] = function;
      }
      metric.metric = name;
      metric.unit = now.unit;
      metric.machine = kMachine;
      metric.verdict = Verdict::Pass;
      metric.now = metric.baseline = now;
    }
    const Stopwatch watch;
    db::Store::open_or_create(file).add(outcome, "gate", {std::string(40, 'f'), "topic", true});
    seconds.push_back(watch.seconds());
  }
  return seconds;
}

Json detect() {
  const auto all = Json::parse(std::cin).get<std::vector<std::vector<double>>>();
  std::vector<std::vector<std::size_t>> found(all.size());
  double seconds = 0;
  for (std::size_t i = 0; i < all.size(); ++i) {
    history::Series series;
    series.unit = "ns";
    series.points.resize(all[i].size());
    for (std::size_t point = 0; point < all[i].size(); ++point) {
      series.points[point].value = all[i][point];
    }
    const Stopwatch watch;
    for (const history::Change& change : history::analyse(series).changes) {
      found[i].push_back(change.point);
    }
    seconds += watch.seconds();
  }
  return {{"seconds", seconds}, {"found", found}};
}

}  // namespace
}  // namespace driftgate

int main(int argc, char** argv) try {
  using namespace driftgate;
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (words.at(0) == "fill") {
    fmt::print("{}\n", dump(fill(words.at(1), std::stoul(words.at(2)))));
  } else {
    fmt::print("{}\n", dump(words.at(0) == "store" ? store(words.at(1)) : detect(), -1));
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
