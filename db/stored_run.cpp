#include "db/stored_run.h"

#include <fmt/format.h>

#include <cmath>
#include <random>

#include "core/error.h"
#include "core/json.h"
#include "db/timestamp.h"

namespace driftgate::db {
namespace {

std::optional<Measurement> parsed(const std::string& metric, const std::string& record) {
  if (record.empty()) {
    return std::nullopt;
  }
  try {
    return measurement_from_json(metric, Json::parse(record));
  } catch (const Error&) {
    return std::nullopt;
  } catch (const Json::exception&) {
    return std::nullopt;
  }
}

std::optional<double> finite(std::optional<double> value) {
  return value && std::isfinite(*value) ? value : std::nullopt;
}

StoredMetric stored(const MetricOutcome& metric) {
  StoredMetric out{.metric = metric.metric,
                   .unit = metric.unit,
                   .machine = metric.machine,
                   .verdict = std::string(name_of(metric.verdict)),
                   .reference = finite(metric.reference),
                   .note = metric.note};
  if (metric.now) {
    out.value = finite(metric.now->value());
    out.record = dump(measurement_to_json(*metric.now), -1);
  }
  if (metric.baseline) {
    out.baseline = finite(metric.baseline->value());
    out.baseline_record = dump(measurement_to_json(*metric.baseline), -1);
  }
  if (metric.threshold && out.baseline) {
    out.threshold = finite(metric.threshold->around(*out.baseline));
  }
  return out;
}

}  // namespace

std::optional<Measurement> StoredMetric::measurement() const { return parsed(metric, record); }

std::optional<Measurement> StoredMetric::baseline_measurement() const {
  return parsed(metric, baseline_record);
}

StoredRun new_run(const CaseOutcome& outcome, std::string_view purpose, const Revision& revision) {
  std::random_device random;
  StoredRun run{
      .uid = fmt::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random()),
      .case_name = outcome.case_name,
      .purpose = std::string(purpose),
      .verdict = std::string(name_of(outcome.verdict)),
      .reason = outcome.reason,
      .revision = revision,
      .toolchain = outcome.toolchain,
      .recorded_at = format_timestamp(now()),
      .seconds = outcome.seconds,
      .details = dump(details_to_json(outcome.details), -1)};
  for (const MetricOutcome& metric : outcome.metrics) {
    run.metrics.push_back(stored(metric));
  }
  return run;
}

}  // namespace driftgate::db
