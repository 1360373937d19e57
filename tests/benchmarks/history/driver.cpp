// The parts of history.py and change_points.py that call the library. Each prints JSON.
//   history_driver fill DB CASES < HASHES   a run of each case, with four metrics, at each commit
//   history_driver store DB                 the seconds that the gate takes to store each of 200
//   runs history_driver detect < SERIES          the changes in a JSON list of lists, and the
//   seconds

#include <fmt/format.h>

#include <iostream>
#include <random>

#include "core/json.h"
#include "core/stopwatch.h"
#include "db/batch.h"
#include "db/timestamp.h"
#include "history/changes.h"

namespace driftgate {
namespace {

constexpr std::array kMetrics{"time", "instructions", "gpu.time", "allocations"};

Measurement measured(const char* name, double value) {
  const Metric& metric = metric_named(name);
  Measurement out;
  out.metric = name;
  out.unit = metric.unit;
  out.kind = metric.kind;
  out.method = "simulated";
  out.samples.assign(3, value);
  return out;
}

/// Times have Student's t noise of 2% and step by 10% once in 1,000 commits. Counts are exact, and
/// step once in 100. The times have no record, as after an import, which keeps the file small.
Json fill(const std::string& file, std::size_t cases) {
  const auto store = db::Store::open_or_create(file);
  db::Batch batch(store);
  std::mt19937_64 random(1);
  std::student_t_distribution<double> noise(3);
  std::vector<db::StoredRun> runs(cases);
  std::vector<double> levels(cases * kMetrics.size(), 10'000);
  db::Moment moment = db::parse_timestamp("2020-01-01").value_or(0);
  std::size_t results = 0;
  for (std::string hash; std::cin >> hash;) {
    auto level = levels.begin();
    for (std::size_t i = 0; i < cases; ++i) {
      db::StoredRun& run = runs[i];
      run.uid = fmt::format("{:016x}{:016x}", random(), random());
      run.case_name = fmt::format("suite/case{}", i);
      run.purpose = "gate";
      run.verdict = "pass";
      run.revision = {hash, "main", false, hash.substr(0, 16)};
      run.toolchain = {{"compiler", "GNU 14.2.0"}, {"libtorch", "2.14.1"}};
      run.recorded_at = db::format_timestamp(moment += 1000);
      run.metrics.resize(kMetrics.size());
      for (std::size_t m = 0; m < kMetrics.size(); ++m, ++level) {
        const bool timed = m % 2 == 0;
        const bool steps = random() % (timed ? 1000 : 100) == 0;
        *level = steps ? std::round(*level * (random() % 2 == 0 ? 1.1 : 1 / 1.1)) : *level;
        db::StoredMetric& metric = run.metrics[m];
        if (steps || metric.metric.empty()) {
          const Measurement record = measured(kMetrics.at(m), *level);
          metric = {.metric = record.metric,
                    .unit = record.unit,
                    .machine = "x86_64-amd-avx2-release-cuda",
                    .verdict = "pass",
                    .baseline = *level,
                    .record = timed ? "" : dump(measurement_to_json(record), -1)};
        }
        metric.value = *level * (timed ? 1 + (0.02 * noise(random)) : 1);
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
      Measurement now = measured(name, random());
      for (int function = 0; now.metric == "instructions" && function < 200; ++function) {
        now.breakdowns[kByFunction][fmt::format("at::native::function_{}", function)] = function;
      }
      metric.metric = name;
      metric.unit = now.unit;
      metric.machine = "x86_64-amd-avx2-release-cuda";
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
