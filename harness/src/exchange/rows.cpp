#include "exchange/rows.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "core/json.h"
#include "core/text.h"

namespace driftgate::exchange {
namespace {

constexpr std::array kColumns{
    "case_name", "metric",  "value",       "unit",     "verdict",   "commit_hash", "branch",
    "dirty",     "machine", "recorded_at", "baseline", "reference", "threshold",   "test_verdict",
    "purpose",   "run",     "reason",      "note",     "code",      "seconds"};

Json figure(const std::optional<double>& value) { return value ? json_number(*value) : Json(); }

std::array<Json, kColumns.size()> cells_of(const db::StoredRun& run, const db::StoredMetric& one) {
  return {run.case_name,
          one.metric,
          figure(one.value),
          one.unit,
          one.verdict,
          json_or_null(run.revision.commit),
          json_or_null(run.revision.branch),
          run.revision.dirty,
          one.machine,
          run.recorded_at,
          figure(one.baseline),
          figure(one.reference),
          figure(one.threshold),
          run.verdict,
          run.purpose,
          run.uid,
          run.reason,
          one.note,
          run.revision.code,
          json_number(run.seconds)};
}

std::string csv_cell(const Json& cell) {
  if (cell.is_boolean()) {
    return cell.get<bool>() ? "1" : "0";
  }
  if (!cell.is_string()) {
    return cell.is_null() ? "" : cell.dump();
  }
  const auto& text = cell.get_ref<const std::string&>();
  const bool formula = text.find_first_of("\t\r") == 0 || trim(text).find_first_of("=+-@") == 0;
  // Some spreadsheets also split at semicolons and tabs.
  if (!formula && text.find_first_of(",;\t\"\r\n") == std::string::npos) {
    return text;
  }
  std::string quoted = formula ? "\"'" : "\"";
  for (const char c : text) {
    quoted.append(c == '"' ? 2 : 1, c);
  }
  return quoted + '"';
}

}  // namespace

std::string json_lines(const db::StoredRun& run) {
  const std::string shared =
      fmt::format(R"("toolchain":{},"details":{})", dump(run.toolchain, -1), run.details);

  std::string out;
  for (const db::StoredMetric& metric : run.metrics) {
    out += '{';
    const auto cells = cells_of(run, metric);
    for (std::size_t i = 0; i < cells.size(); ++i) {
      fmt::format_to(std::back_inserter(out), R"("{}":{},)", kColumns.at(i), dump(cells.at(i), -1));
    }
    // The records are JSON already, and most of a line.
    fmt::format_to(std::back_inserter(out), "{},\"record\":{},\"baseline_record\":{}}}\n", shared,
                   metric.record.empty() ? "null" : metric.record,
                   metric.baseline_record.empty() ? "null" : metric.baseline_record);
  }
  return out;
}

std::string csv_header() { return fmt::format("{}\r\n", fmt::join(kColumns, ",")); }

std::string csv_lines(const db::StoredRun& run) {
  std::string out;
  for (const db::StoredMetric& metric : run.metrics) {
    for (const Json& cell : cells_of(run, metric)) {
      out += csv_cell(cell) + ',';
    }
    out.replace(out.size() - 1, 1, "\r\n");
  }
  return out;
}

bool is_row_key(std::string_view key) {
  return std::ranges::find(kColumns, key) != kColumns.end() || key == "toolchain" ||
         key == "details" || key == "record" || key == "baseline_record";
}

}  // namespace driftgate::exchange
