#include "report/side_by_side.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "report/format.h"
#include "report/table.h"
#include "stats/estimators.h"

namespace driftgate::report {
namespace {

/// Two or three processes can agree more closely than this only by chance.
constexpr double kLeastDoubt = 0.005;

struct Row {
  const Measured* test = nullptr;
  double time = 0;  ///< On the device, for a test that has one. 0: it was not timed.
  double doubt = 0;
  const Row* best = nullptr;    ///< The fastest of its case, if that has several tests.
  const Row* fewest = nullptr;  ///< Its like with the fewest threads, if there are several.
};

/// About two standard errors.
double doubt_of(const Measurement& time, const Details& details) {
  const bool iterated = time.metric == "time" && !details.iterations.empty();
  const double error = stats::trimmed(iterated ? details.iterations : time.samples).standard_error;
  return std::max(2 * error, kLeastDoubt * time.value());
}

std::string case_of(const CaseSpec& spec) {
  const std::size_t sign = spec.name.find('=');
  return sign == std::string::npos ? spec.name : spec.name.substr(0, spec.name.rfind('/', sign));
}

std::string without_threads(const CaseSpec& spec) {
  std::string name = spec.name + "/";
  for (const std::string& axis : {fmt::format("/threads={}/", spec.threads),
                                  fmt::format("/interop_threads={}/", spec.interop_threads)}) {
    if (const std::size_t at = name.rfind(axis); at != std::string::npos) {
      name.erase(at, axis.size() - 1);
    }
  }
  return name;
}

/// Points each timed row at the least of those with its key, unless it is the only one.
template <class Measure>
void link_to_least(std::vector<Row>& rows, std::string (*key)(const CaseSpec&), Measure measure,
                   const Row* Row::* link) {
  std::map<std::string, std::vector<Row*>> groups;
  for (Row& row : rows) {
    if (row.time > 0) {
      groups[key(row.test->spec)].push_back(&row);
    }
  }
  for (const auto& [name, group] : groups) {
    const Row* least = group.size() > 1 ? std::ranges::min(group, {}, measure) : nullptr;
    for (Row* row : group) {
      row->*link = least;
    }
  }
}

std::vector<Row> rows_of(std::span<const Measured> tests) {
  std::vector<Row> rows;
  for (const Measured& test : tests) {
    if (std::ranges::any_of(test.outcome.metrics,
                            [](const MetricOutcome& metric) { return metric.now.has_value(); })) {
      rows.push_back({&test});
    }
    for (const MetricOutcome& metric : test.outcome.metrics) {
      if (metric.now && (metric.metric == "time" || metric.metric == "gpu.time")) {
        rows.back().time = metric.now->value();
        rows.back().doubt = doubt_of(*metric.now, test.outcome.details);
      }
    }
  }
  link_to_least(rows, case_of, [](const Row* row) { return row->time; }, &Row::best);
  link_to_least(
      rows, without_threads, [](const Row* row) { return row->test->spec.all_threads(); },
      &Row::fewest);
  return rows;
}

/// By heading.
std::vector<std::pair<std::string, std::string>> cells_of(const Row& row) {
  const auto& [spec, outcome] = *row.test;
  std::vector<std::pair<std::string, std::string>> cells{{"test", spec.name}};
  for (const MetricOutcome& metric : outcome.metrics) {
    if (metric.now && !is_range(metric.metric)) {
      const Measurement& now = *metric.now;
      cells.emplace_back(">" + metric.metric,
                         now.unit == "ns"
                             ? significant_time(now.value(), doubt_of(now, outcome.details))
                             : quantity(metric.now));
    }
  }
  if (row.best != nullptr) {
    const bool ties = row.time - row.best->time <= std::hypot(row.doubt, row.best->doubt);
    cells.emplace_back(">to best", ties ? "*"
                                        : fmt::format("{:.{}f}x", row.time / row.best->time,
                                                      row.time < 1.1 * row.best->time ? 2 : 1));
  }
  if (row.fewest != nullptr) {
    const double speed_up = row.fewest->time / row.time;
    cells.emplace_back(">speed-up", fmt::format("{:.1f}x", speed_up));
    cells.emplace_back(
        ">efficiency",
        fmt::format("{:.0f}%",
                    100 * speed_up * row.fewest->test->spec.all_threads() / spec.all_threads()));
  }
  if (outcome.details.threads_used != 0) {
    cells.emplace_back(">threads used", std::to_string(outcome.details.threads_used));
  }
  for (const auto& [kind, bytes] : outcome.details.memory) {
    cells.emplace_back(">" + kind + " bytes", quantity(bytes, "bytes"));
  }
  return cells;
}

}  // namespace

std::string side_by_side(std::span<const Measured> tests) {
  const std::vector<Row> rows = rows_of(tests);
  std::vector<std::map<std::string, std::string>> cells;
  std::vector<std::string> headings;
  for (const Row& row : rows) {
    auto& own = cells.emplace_back();
    for (auto& [heading, text] : cells_of(row)) {
      if (std::ranges::count(headings, heading) == 0) {
        headings.push_back(heading);
      }
      own[heading] = std::move(text);
    }
  }
  if (rows.empty()) {
    return "";
  }
  Table table(headings);
  for (auto& own : cells) {
    std::vector<std::string> line(headings.size());
    std::ranges::transform(headings, line.begin(),
                           [&](const std::string& heading) { return own[heading]; });
    table.add(std::move(line));
  }
  const bool marks = std::ranges::any_of(rows, [](const Row& row) { return row.best != nullptr; });
  return table.text() + (marks ? "  * the fastest, or within the noise of it\n" : "");
}

bool shows_scaling(std::span<const Measured> tests) {
  return std::ranges::any_of(rows_of(tests), [](const Row& row) { return row.fewest != nullptr; });
}

std::string significant_time(double value, double doubt) {
  if (!(value > 0)) {
    return quantity(value, "ns");
  }
  const double first_place = std::floor(std::log10(value));
  const double last_place = std::clamp(std::floor(std::log10(doubt)), first_place - 2, first_place);
  const double step = std::pow(10, last_place);
  std::string text = quantity(std::round(value / step) * step, "ns");
  // That has three digits. The zeros which rounding has left after the point say nothing.
  for (int surplus = static_cast<int>(2 - (first_place - last_place)); surplus > 0; --surplus) {
    if (const std::size_t end = text.find(' '); text.find('.') < end) {
      const std::size_t cut = text[end - 2] == '.' ? 2 : 1;
      text.erase(end - cut, cut);
    }
  }
  return text;
}

}  // namespace driftgate::report
