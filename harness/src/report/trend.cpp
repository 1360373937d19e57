#include "report/trend.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/json.h"
#include "report/format.h"
#include "report/table.h"

namespace driftgate::report {
namespace {

std::string chart(const history::Series& series) {
  constexpr std::array kBars{"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  std::vector<double> values;
  for (const history::Point& point : series.points) {
    if (point.value) {
      values.push_back(*point.value);
    }
  }
  if (values.empty()) {
    return "";
  }
  const auto [low, high] = std::ranges::minmax(values);
  std::string bars;
  for (const double value : values) {
    const double height = high > low ? (value - low) / (high - low) : 0;
    bars += kBars.at(static_cast<std::size_t>(height * (kBars.size() - 1)));
  }
  return fmt::format("  {}  {} to {}\n", bars, quantity(low, series.unit),
                     quantity(high, series.unit));
}

std::string runs(const history::Series& series) {
  Table table({"recorded (UTC)", "run", "commit", "branch", ">value", ">change", "verdict"});
  std::optional<double> previous;
  for (const history::Point& point : series.points) {
    const Revision& revision = point.revision;
    table.add({point.recorded_at.substr(0, point.recorded_at.find('.')), point.run.substr(0, 8),
               revision.commit.value_or("-").substr(0, 10) + (revision.dirty ? "+dirty" : ""),
               revision.branch.value_or("-"),
               point.value ? quantity(*point.value, series.unit) : "-",
               point.value && previous ? change(*previous, *point.value, series.unit) : "",
               point.verdict});
    previous = point.value ? point.value : previous;
  }
  return table.text();
}

}  // namespace

std::string trend_text(std::span<const history::Series> all) {
  std::string out;
  for (const history::Series& series : all) {
    out += fmt::format("{}{}: {} on {}\n{}{}", out.empty() ? "" : "\n", series.case_name,
                       series.metric, series.machine, chart(series), runs(series));
  }
  return out;
}

std::string trend_json(std::span<const history::Series> all) {
  Json out = Json::array();
  for (const history::Series& series : all) {
    for (const history::Point& point : series.points) {
      out.push_back({{"case_name", series.case_name},
                     {"metric", series.metric},
                     {"machine", series.machine},
                     {"unit", series.unit},
                     {"value", json_or_null(point.value)},
                     {"baseline", json_or_null(point.baseline)},
                     {"verdict", point.verdict},
                     {"commit_hash", json_or_null(point.revision.commit)},
                     {"branch", json_or_null(point.revision.branch)},
                     {"dirty", point.revision.dirty},
                     {"run", point.run},
                     {"recorded_at", point.recorded_at}});
    }
  }
  return dump(out) + "\n";
}

}  // namespace driftgate::report
