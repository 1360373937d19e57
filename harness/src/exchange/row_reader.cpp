#include <fmt/format.h>

#include <algorithm>

#include "core/error.h"
#include "exchange/formats.h"
#include "exchange/loose_json.h"
#include "exchange/rows.h"

namespace driftgate::exchange {
namespace {

std::string required_text(const Json& row, const char* key) {
  std::string text = text_at(row, key);
  if (text.empty()) {
    throw Error(fmt::format(R"(it has no "{}")", key));
  }
  return text;
}

std::string text_or(const Json& row, const char* key, const std::string& otherwise) {
  std::string text = text_at(row, key);
  return text.empty() ? otherwise : text;
}

std::string verdict_at(const Json& row, const char* key, const std::string& otherwise) {
  std::string verdict = text_or(row, key, otherwise);
  std::string known;
  for (auto one = static_cast<int>(Verdict::Error); one <= static_cast<int>(Verdict::NotGated);
       ++one) {
    const std::string_view name = name_of(static_cast<Verdict>(one));
    if (verdict == name) {
      return verdict;
    }
    known += fmt::format("{}{}", known.empty() ? "" : ", ", name);
  }
  throw Error(fmt::format(R"("{}" is "{:.60}", not one of {})", key, verdict, known));
}

/// An object on one line, or "". The `results` view has these as text, so that is taken too.
std::string object_at(const Json& row, const char* key) {
  const Json& value = member(row, key);
  const Json parsed = value.is_string() ? parse_loosely(value.get<std::string>()) : Json();
  const Json& object = value.is_string() ? parsed : value;
  if (!object.is_object() && !object.is_null()) {
    throw Error(fmt::format(R"("{}" must be an object)", key));
  }
  return object.is_null() ? "" : dump(object, -1);
}

/// The unit that driftgate itself gives a metric, or "".
std::string usual_unit(const std::string& metric) {
  const auto found = std::ranges::find(standard_metrics(), metric, &Metric::name);
  if (found == standard_metrics().end()) {
    return metric.starts_with("counter.") && metric.size() > 8 ? "count" : "";
  }
  return std::string(found->unit);
}

/// All times are stored in nanoseconds, so that 900 us and 1.1 ms are points of one series.
void convert_times(db::StoredMetric& metric) {
  const auto scale = nanoseconds_in(metric.unit);
  if (!scale && usual_unit(metric.metric) == "ns") {
    throw Error(
        fmt::format("{} is in '{:.60}', not in ns, us, ms or s", metric.metric, metric.unit));
  }
  if (scale.value_or(1) == 1) {
    return;
  }
  if (!metric.record.empty() || !metric.baseline_record.empty()) {
    throw Error("a time that has a record must be in ns");
  }
  metric.unit = "ns";
  for (auto* figure : {&metric.value, &metric.baseline, &metric.reference, &metric.threshold}) {
    *figure = *figure ? std::optional(figure->value_or(0) * scale.value_or(1)) : std::nullopt;
  }
}

db::StoredMetric metric_of(const Json& row, const Origin& origin) {
  if (!row.contains("value")) {
    throw Error(R"(it has no "value")");
  }
  db::StoredMetric out;
  out.metric = required_text(row, "metric");
  out.unit = member(row, "unit").is_null() ? usual_unit(out.metric) : text_at(row, "unit");
  out.machine = text_or(row, "machine", origin.machine.empty() ? "imported" : origin.machine);
  out.value = number_at(row, "value");
  out.verdict = verdict_at(row, "verdict", out.value ? "recorded" : "error");
  out.baseline = number_at(row, "baseline");
  out.reference = number_at(row, "reference");
  out.threshold = number_at(row, "threshold");
  out.note = text_at(row, "note");
  out.record = object_at(row, "record");
  out.baseline_record = object_at(row, "baseline_record");
  convert_times(out);
  return out;
}

}  // namespace

void read_row(const Json& row, Intake& intake) {
  if (!row.is_object()) {
    throw Error("a result must be a JSON object");
  }
  db::StoredRun run;
  run.case_name = required_text(row, "case_name");
  run.metrics = {metric_of(row, intake.origin)};
  if (const db::StoredMetric& own = run.metrics.front();
      !usual_unit(own.metric).empty() && own.unit != usual_unit(own.metric)) {
    ++intake.notes[fmt::format(
        "with {:.60} in '{:.60}', which is a series apart from driftgate's own in '{}'", own.metric,
        own.unit, usual_unit(own.metric))];
  }
  run.uid = text_at(row, "run");
  run.purpose = text_at(row, "purpose");
  run.verdict = verdict_at(row, "test_verdict", run.metrics.front().verdict);
  run.reason = text_at(row, "reason");
  run.revision = {text_at(row, "commit_hash"), text_at(row, "branch"), flag_at(row, "dirty"),
                  text_at(row, "code")};
  // The file's time would put all rows at one moment, and their order would be lost.
  run.recorded_at =
      intake.origin.date.empty() ? required_text(row, "recorded_at") : text_at(row, "recorded_at");
  run.seconds = number_at(row, "seconds").value_or(0);
  if (const std::string details = object_at(row, "details"); !details.empty()) {
    run.details = details;
  }
  if (const std::string text = object_at(row, "toolchain"); !text.empty()) {
    const Json versions = Json::parse(text);
    for (const auto& entry : versions.items()) {
      run.toolchain[entry.key()] = text_at(versions, entry.key().c_str());
    }
  }
  for (const auto& entry : row.items()) {
    if (!is_row_key(entry.key())) {
      ++intake.notes[fmt::format(R"(with the key "{:.60}", which is ignored)", entry.key())];
    }
  }
  if (!run.metrics.front().value) {
    ++intake.notes["without a finite value, and stored without a figure"];
  }
  intake.take(std::move(run));
}

}  // namespace driftgate::exchange
