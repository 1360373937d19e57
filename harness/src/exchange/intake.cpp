#include "exchange/intake.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/error.h"
#include "core/hash.h"
#include "core/json.h"
#include "db/timestamp.h"

namespace driftgate::exchange {
namespace {

std::string uid_of(const db::StoredRun& run, db::Moment moment) {
  const Revision& revision = run.revision;
  std::string content =
      fmt::format("{}\n{}\n{}\n{}\n{}\n{}", run.case_name, revision.commit.value_or(""),
                  revision.branch.value_or(""), revision.dirty, moment, run.reason);
  for (const db::StoredMetric& metric : run.metrics) {
    content += fmt::format("\n{}\n{}\n{}\n{}\n{}", metric.metric, metric.machine, metric.unit,
                           metric.verdict, metric.value ? fmt::to_string(*metric.value) : "");
  }
  const std::uint64_t forwards = stable_hash(content);
  std::ranges::reverse(content);
  return fmt::format("{:016x}{:016x}", forwards, stable_hash(content));
}

void fill(std::optional<std::string>& field, const std::string& given) {
  if (field.value_or("").empty()) {
    field = given.empty() ? std::nullopt : std::optional(given);
  }
}

}  // namespace

void Intake::take(db::StoredRun run) {
  fill(run.revision.commit, origin.commit);
  fill(run.revision.branch, origin.branch);
  run.purpose = run.purpose.empty() ? "import" : run.purpose;
  run.verdict = run.verdict.empty() ? "recorded" : run.verdict;
  if (!origin.date.empty() && !db::parse_timestamp(run.recorded_at)) {
    run.recorded_at = origin.date;
  }
  const auto moment = db::parse_timestamp(run.recorded_at);
  if (!moment && !run.recorded_at.empty()) {
    throw Error(
        fmt::format("'{:.60}' is no ISO 8601 date, such as 2026-03-01T14:30:00Z; --date "
                    "can stand in for it",
                    run.recorded_at));
  }
  run.uid = run.uid.empty() ? uid_of(run, moment.value_or(0)) : run.uid;
  if (!moment) {
    run.recorded_at = guess_date(run.uid);
    ++notes["dated by the file's time, for want of --date"];
  }
  if (!run.revision.commit) {
    ++notes["tied to no commit, for want of --commit"];
  }
  if (last.first == run.recorded_at && last.second != run.revision.commit) {
    ++notes["at the same time as another commit, so that only git can put them in order"];
  }
  last = {run.recorded_at, run.revision.commit};
  store(run);
}

std::optional<double> nanoseconds_in(std::string_view unit) {
  static const std::map<std::string_view, double> scales{
      {"ns", 1}, {"us", 1e3}, {"\u00b5s", 1e3}, {"\u03bcs", 1e3}, {"ms", 1e6}, {"s", 1e9}};
  const auto found = scales.find(unit);
  return found == scales.end() ? std::nullopt : std::optional(found->second);
}

db::StoredMetric foreign_metric(Measurement measurement, const std::string& machine) {
  // One process cannot show that a figure repeats, so none is taken for an exact count.
  measurement.kind = MetricKind::Time;
  if (measurement.unit.ends_with("/s")) {
    measurement.better = Better::Higher;
  }
  const bool recordable = std::ranges::min(measurement.samples) >= 0;
  return {.metric = measurement.metric,
          .unit = measurement.unit,
          .machine = machine,
          .verdict = "recorded",
          .value = measurement.value(),
          .record = recordable ? dump(measurement_to_json(measurement), -1) : ""};
}

db::StoredRun failed_run(std::string case_name, std::string reason, const char* metric,
                         const std::string& machine) {
  return {.case_name = std::move(case_name),
          .verdict = "error",
          .reason = std::move(reason),
          .metrics = {{.metric = metric, .unit = "ns", .machine = machine, .verdict = "error"}}};
}

}  // namespace driftgate::exchange
