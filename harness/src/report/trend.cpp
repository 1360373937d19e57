#include "report/trend.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "report/format.h"
#include "report/terminal_chart.h"

namespace driftgate::report {
namespace {

using history::Point;
using history::Trend;

std::span<const history::Mark> marks_at(const Trend& trend, std::size_t point) {
  return std::ranges::equal_range(trend.series.marks, point, {}, &history::Mark::point);
}

const history::Change* change_at(const Trend& trend, std::size_t point) {
  const auto found =
      std::ranges::equal_range(trend.analysis.changes, point, {}, &history::Change::point);
  return found.empty() ? nullptr : &found.front();
}

std::string name_of_point(const Trend& trend, std::size_t index) {
  const Point& point = trend.series.points[index];
  return place_name(*point.checkout, point.recorded);
}

std::string remarks(const Trend& trend, std::size_t index) {
  const Point& point = trend.series.points[index];
  const std::string& unit = trend.series.unit;
  std::vector<std::string> out;
  if (const history::Change* moved = change_at(trend, index)) {
    out.push_back("new level: " + change(moved->before, moved->after, unit));
  }
  if (const auto marks = marks_at(trend, index); !marks.empty()) {
    out.push_back(marks_text(marks));
  }
  if (point.runs > 1) {
    out.push_back(fmt::format("{} runs", point.runs));
  }
  if (point.low != point.high) {
    out.back() += fmt::format(", {} to {}", quantity(point.low, unit), quantity(point.high, unit));
  }
  return fmt::format("{}", fmt::join(out, "; "));
}

/// The last points, and as many again of those before at which something changed.
std::set<std::size_t> shown_points(const Trend& trend, std::size_t rows) {
  std::set<std::size_t> shown;
  const std::size_t count = trend.series.points.size();
  for (std::size_t i = count; i-- > 0 && shown.size() / 2 < rows;) {
    if (count - i <= rows || change_at(trend, i) != nullptr || !marks_at(trend, i).empty()) {
      shown.insert(i);
    }
  }
  return shown;
}

std::string points_table(const Trend& trend, const db::Store& store, std::size_t rows) {
  const history::Series& series = trend.series;
  const auto figure = [&](const std::optional<double>& value) {
    return value ? quantity(*value, series.unit) : "-";
  };
  Table table({"commit", "branch", "recorded (UTC)", "run", ">value", ">change", ">baseline",
               "verdict", ""});
  std::size_t next = 0;
  std::optional<double> previous;
  for (const std::size_t index : shown_points(trend, rows)) {
    if (index != next) {
      table.add({"..."});
    }
    for (; next < index; ++next) {
      previous = series.points[next].value ? series.points[next].value : previous;
    }
    const Point& point = series.points[next++];
    table.add({short_commit(*point.checkout), point.checkout->branch.value_or("-"),
               short_time(point.recorded),
               history::run_uids(store, {&point, 1}).front().substr(0, 8), figure(point.value),
               point.value && previous ? change(*previous, *point.value, series.unit) : "",
               figure(point.baseline), std::string(point.verdict), remarks(trend, index)});
    previous = point.value ? point.value : previous;
  }
  return table.text();
}

std::string creep_text(const Trend& trend, const history::Creep& creep) {
  constexpr std::size_t kShownSteps = 10;
  const std::string unit = printable(trend.series.unit);
  std::string out = fmt::format(
      "  Slow creep: {} from {} to {} ({} to {}), in steps under the threshold of {}{}.\n",
      change(creep.before, creep.after, unit), name_of_point(trend, creep.from),
      name_of_point(trend, creep.to), quantity(creep.before, unit), quantity(creep.after, unit),
      limit({creep.threshold / std::abs(creep.before), true}, unit),
      creep.refreshes == 0 ? ""
                           : fmt::format(", across {} refresh{}", creep.refreshes,
                                         creep.refreshes == 1 ? "" : "es"));
  std::vector<history::Change> steps = creep.steps;
  std::erase_if(steps, [](const history::Change& step) { return !step.worse; });
  std::ranges::stable_sort(steps, std::greater{}, &history::Change::size);
  std::vector<std::string> words;
  for (const history::Change& step : std::span(steps).first(std::min(steps.size(), kShownSteps))) {
    words.push_back(name_of_point(trend, step.point) + " " + change(step.before, step.after, unit));
  }
  if (steps.size() > kShownSteps) {
    words.push_back(fmt::format("and {} more", steps.size() - kShownSteps));
  }
  return steps.empty() ? out : out + fmt::format("  Its steps: {}.\n", fmt::join(words, ", "));
}

/// From the first level to the last, or "" if there is only one.
std::string overall_change(const Trend& trend) {
  const auto& levels = trend.analysis.levels;
  return levels.size() > 1 ? change(levels.front().value, levels.back().value, trend.series.unit)
                           : "";
}

std::string order_note(const history::Series& series) {
  const auto unknown = static_cast<std::size_t>(std::ranges::count_if(
      series.points, [](const Point& point) { return !point.checkout->in_git_order; }));
  return unknown == 0 || series.points.size() < 2
             ? ""
             : fmt::format("  The ancestry of {} is unknown; the time of recording orders {}.\n",
                           counted(unknown, "point"), unknown == 1 ? "it" : "them");
}

Json json_figure(const std::optional<double>& value) {
  return value ? json_number(*value) : Json();
}

Json creep_json(const Trend& trend, const history::Creep& creep) {
  const auto commit = [&](std::size_t point) {
    return json_or_null(trend.series.points[point].checkout->commit);
  };
  Json steps = Json::array();
  for (const history::Change& step : creep.steps) {
    steps.push_back(commit(step.point));
  }
  return {{"from_commit", commit(creep.from)}, {"before", json_number(creep.before)},
          {"after", json_number(creep.after)}, {"threshold", creep.threshold},
          {"refreshes", creep.refreshes},      {"steps", steps}};
}

}  // namespace

std::string trend_text(const Trend& trend, const db::Store& store, std::size_t rows) {
  const history::Series& series = trend.series;
  const std::string overall = overall_change(trend);
  return printable(fmt::format("{}: {} on {}, {}{}", series.case_name, series.metric,
                               series.machine, counted(series.points.size(), "point"),
                               overall.empty() ? "" : ", " + overall + " in all")) +
         "\n" + terminal_chart(series, trend.analysis) + "\n" + points_table(trend, store, rows) +
         (trend.creep ? creep_text(trend, *trend.creep) : "") + order_note(series);
}

TrendOverview::TrendOverview()
    : table_({"case", "metric", "history", ">latest", ">in all", "machine", ""}) {}

void TrendOverview::add(const Trend& trend) {
  const history::Series& series = trend.series;
  std::vector<std::string> notes;
  if (trend.creep) {
    notes.push_back("slow creep: " + change(trend.creep->before, trend.creep->after, series.unit));
  }
  if (!series.marks.empty()) {
    notes.push_back(marks_text(marks_at(trend, series.marks.back().point)));
  }
  const Point& last = series.points.back();
  table_.add({series.case_name, series.metric, sparkline(series, trend.analysis),
              last.value ? quantity(*last.value, series.unit) : std::string(last.verdict),
              overall_change(trend), series.machine, fmt::format("{}", fmt::join(notes, "; "))});
}

void add_trend_json(JsonArray& out, const Trend& trend, const db::Store& store) {
  Json object = Json::object();
  set_series(object, trend.series);
  object["level"] = object["noise"] = nullptr;
  const auto uids = history::run_uids(store, trend.series.points);
  auto level = trend.analysis.levels.begin();
  for (std::size_t i = 0; i < trend.series.points.size(); ++i) {
    const Point& point = trend.series.points[i];
    object["value"] = json_figure(point.value);
    object["baseline"] = json_figure(point.baseline);
    object["verdict"] = point.verdict;
    object["commit_hash"] = json_or_null(point.checkout->commit);
    object["branch"] = json_or_null(point.checkout->branch);
    object["dirty"] = point.checkout->dirty;
    object["in_git_order"] = point.checkout->in_git_order;
    object["run"] = uids[i];
    object["runs"] = point.runs;
    object["recorded_at"] = db::format_timestamp(point.recorded);
    if (level != trend.analysis.levels.end() && i == level->begin) {
      object["level"] = json_number(level->value);
      object["noise"] = json_number(level->noise);
      ++level;
    }
    object["change_point"] = change_at(trend, i) != nullptr;
    object["toolchain_changes"] = marks_json(marks_at(trend, i));
    object["creep"] =
        trend.creep && trend.creep->to == i ? creep_json(trend, *trend.creep) : Json();
    out.add(object);
  }
}

}  // namespace driftgate::report
