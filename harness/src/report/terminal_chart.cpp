#include "report/terminal_chart.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "report/format.h"
#include "report/history_words.h"
#include "stats/estimators.h"

namespace driftgate::report {
namespace {

constexpr std::size_t kHeight = 8;
constexpr std::size_t kChartWidth = 60;
constexpr std::size_t kSparkWidth = 24;

struct Column {
  double median = 0;
  double low = 0;
  double high = 0;
};

/// A series squeezed into some columns.
class Plot {
 public:
  Plot(const history::Series& series, const history::Analysis& analysis, std::size_t most)
      : points_(series.points.size()), columns_(std::min(points_, most)) {
    std::vector<std::vector<double>> values(columns_.size());
    for (std::size_t i = 0; i < points_; ++i) {
      if (const auto& value = series.points[i].value) {
        values[column_of(i)].push_back(*value);
      }
    }
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (!values[i].empty()) {
        std::ranges::sort(values[i]);
        const std::size_t tenth = values[i].size() / 10;
        const double median = stats::median(values[i]);
        columns_[i] = {median, values[i][tenth], values[i][values[i].size() - 1 - tenth]};
        low_ = std::min(low_, median);
        high_ = std::max(high_, median);
      }
    }
    // Room for the noise band, so that noise does not fill the chart and look like a change.
    for (const history::Level& level : analysis.levels) {
      low_ = std::min(low_, level.value - level.noise);
      high_ = std::max(high_, level.value + level.noise);
    }
  }

  std::size_t column_of(std::size_t point) const { return point * columns_.size() / points_; }

  /// From 0 at the bottom. What lies beyond the scale is at its edge.
  std::size_t row_of(double value) const {
    const double height = is_flat() ? 0 : std::clamp((value - low_) / (high_ - low_), 0.0, 1.0);
    return static_cast<std::size_t>(std::lround(height * (kHeight - 1)));
  }

  const std::vector<std::optional<Column>>& columns() const { return columns_; }
  bool is_flat() const { return high_ <= low_; }
  double low() const { return low_; }
  double high() const { return high_; }

 private:
  std::size_t points_;
  std::vector<std::optional<Column>> columns_;
  double low_ = HUGE_VAL;
  double high_ = -HUGE_VAL;
};

const char* cell(const Plot& plot, const std::optional<Column>& column, std::size_t row) {
  if (!column || row < plot.row_of(column->low) || row > plot.row_of(column->high)) {
    return " ";
  }
  return row == plot.row_of(column->median) ? "●" : "·";
}

std::string line(std::string text) {
  text.erase(text.find_last_not_of(' ') + 1);
  return text + "\n";
}

}  // namespace

std::string terminal_chart(const history::Series& series, const history::Analysis& analysis) {
  if (analysis.levels.empty()) {
    return "";
  }
  const Plot plot(series, analysis, kChartWidth);
  const std::size_t count = plot.columns().size();
  const std::size_t spacing = std::min<std::size_t>(kChartWidth / count, 3);
  const std::string top = printable(quantity(plot.high(), series.unit));
  const std::string bottom = printable(quantity(plot.low(), series.unit));
  const std::size_t margin = 2 + std::max(top.size(), bottom.size());
  std::string out;
  for (std::size_t row = plot.is_flat() ? 1 : kHeight; row-- > 0;) {
    const std::string label = row == 0 ? bottom : (row + 1 == kHeight ? top : "");
    std::string text = fmt::format("{:>{}} {}", label, margin, label.empty() ? "│" : "┤");
    for (const auto& column : plot.columns()) {
      text += cell(plot, column, row) + std::string(spacing - 1, ' ');
    }
    out += line(text);
  }
  std::vector<std::string_view> axis(count * spacing, "─");
  for (const history::Change& change : analysis.changes) {
    axis[plot.column_of(change.point) * spacing] = "▲";
  }
  for (const history::Mark& mark : series.marks) {
    axis[plot.column_of(mark.point) * spacing] = "T";
  }
  const auto name = [](const history::Point& point) {
    return place_name(*point.checkout, point.recorded);
  };
  return out + fmt::format("{0:{1}} └{2}\n{0:{1}}  {3} to {4}{5}{6}\n", "", margin,
                           fmt::join(axis, ""), name(series.points.front()),
                           name(series.points.back()), analysis.changes.empty() ? "" : "  ▲ change",
                           series.marks.empty() ? "" : "  T toolchain");
}

std::string sparkline(const history::Series& series, const history::Analysis& analysis) {
  constexpr std::array<const char*, kHeight> kBars{"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  const Plot plot(series, analysis, kSparkWidth);
  std::string bars;
  for (const auto& column : plot.columns()) {
    bars += column ? kBars.at(plot.row_of(column->median)) : " ";
  }
  return bars;
}

}  // namespace driftgate::report
