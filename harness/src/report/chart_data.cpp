#include "report/chart_data.h"

#include <fmt/format.h>

#include <cmath>
#include <functional>
#include <utility>

#include "report/status.h"

namespace driftgate::report {
namespace {

using Figure = std::optional<double>;

/// A count keeps all its digits. Anything else needs no more than a chart can show.
std::string written(const Figure& figure) {
  if (!figure) {
    return "null";
  }
  return *figure == std::trunc(*figure) || std::abs(*figure) >= 1e4
             ? fmt::format("{:.0f}", *figure)
             : fmt::format("{:.5g}", *figure);
}

template <class Read>
std::string column(std::span<const history::Point> points, Read read) {
  std::vector<std::pair<Figure, std::size_t>> runs;
  for (const history::Point& point : points) {
    const Figure figure = read(point);
    if (runs.empty() || runs.back().first != figure) {
      runs.emplace_back(figure, 0);
    }
    ++runs.back().second;
  }
  std::string out;
  for (const auto& [figure, count] : runs) {
    out += out.empty() ? "" : ",";
    out += count == 1 ? written(figure) : fmt::format("[{},{}]", written(figure), count);
  }
  return out;
}

}  // namespace

std::size_t ChartData::place_of(const history::Point& point) {
  constexpr db::Moment kMinute = 60'000;
  const bool is_commit = point.checkout->commit && !point.checkout->dirty;
  const auto [entry, fresh] = numbers_.try_emplace(
      {point.checkout, is_commit ? 0 : point.recorded / kMinute}, places_.size());
  if (fresh) {
    places_.push_back({*point.checkout, point.recorded});
  }
  return entry->second;
}

std::string ChartData::encode(std::span<const history::Point> points) {
  using history::Point;
  double previous = 0;
  const auto step = [&](const Point& point) {
    const auto place = static_cast<double>(place_of(point));
    return place - std::exchange(previous, place);
  };
  const auto end = [](double Point::* which) {
    return [which](const Point& point) {
      return point.low == point.high ? Figure() : Figure(point.*which);
    };
  };
  return fmt::format(
      "[[{}],[{}],[{}],[{}],[{}],[{}]]", column(points, step),
      column(points, std::mem_fn(&Point::value)), column(points, end(&Point::low)),
      column(points, end(&Point::high)), column(points, std::mem_fn(&Point::baseline)),
      column(points,
             [](const Point& point) { return static_cast<double>(rank_of(point.verdict)); }));
}

}  // namespace driftgate::report
