#pragma once

#include <fmt/format.h>

#include <optional>
#include <string>
#include <vector>

#include "core/json.h"
#include "db/batch.h"
#include "db/timestamp.h"
#include "support/records.h"
#include "support/shell.h"

namespace driftgate::test {

/// A hash that no repository has: "00030003..." for 3.
inline std::string made_up_commit(std::size_t number) {
  return fmt::format("{0:04}{0:04}{0:04}{0:04}{0:04}{0:04}{0:04}{0:04}{0:04}{0:04}", number);
}

/// A passed run with one metric, on `main`, `hour` hours into 2026.
inline db::StoredRun stored_run(const std::string& case_name, const Measurement& measurement,
                                std::size_t hour, const std::optional<std::string>& commit = {}) {
  CaseOutcome outcome;
  outcome.case_name = case_name;
  outcome.verdict = Verdict::Pass;
  outcome.toolchain = {{"compiler", "gcc 13"}};
  MetricOutcome& metric = outcome.metrics.emplace_back();
  metric.metric = measurement.metric;
  metric.unit = measurement.unit;
  metric.machine = "box";
  metric.verdict = Verdict::Pass;
  metric.now = measurement;
  db::StoredRun run = db::new_run(outcome, "gate", {commit.value_or(made_up_commit(hour)), "main"});
  run.recorded_at = db::format_timestamp(db::parse_timestamp("2026-01-01").value_or(0) +
                                         (static_cast<db::Moment>(hour) * 3'600'000));
  return run;
}

/// A run of an exact count for each value, at one commit after another.
inline std::vector<db::StoredRun> counts(const std::string& case_name,
                                         const std::vector<double>& values) {
  std::vector<db::StoredRun> runs;
  runs.reserve(values.size());
  for (const double value : values) {
    runs.push_back(stored_run(case_name, count_of(value), runs.size()));
  }
  return runs;
}

/// A folder with a history whose runs the test makes up.
struct Archive : Shell {
  void add(const std::vector<db::StoredRun>& runs,
           const std::string& file = ".driftgate/history.db") const {
    const auto store = db::Store::open_or_create(path(file));
    db::Batch batch(store);
    for (const db::StoredRun& run : runs) {
      batch.add(run);
    }
    batch.commit();
  }

  /// One key of each object that a driftgate command prints.
  Json column(const std::string& command, const char* key) const {
    Json values = Json::array();
    for (const Json& object : Json::parse(must("driftgate " + command + " --json"))) {
      values.push_back(object.at(key));
    }
    return values;
  }

  /// Makes an empty commit. All have the same date unless one is given.
  std::string commit(const std::string& date = "2025-06-01T00:00:00Z") const {
    return std::string(trim(must(
        fmt::format("git init -qb main 2>/dev/null; GIT_COMMITTER_DATE={} git commit -q "
                    "--allow-empty -m \"on $(git branch --show-current)\" && git rev-parse HEAD",
                    date))));
  }
};

}  // namespace driftgate::test
