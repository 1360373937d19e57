#include "history/creep.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <span>

#include "core/metric.h"
#include "stats/change_points.h"
#include "stats/estimators.h"

namespace driftgate::history {
namespace {

/// As a fraction of the level. 0 for an exact gate, under which nothing can creep.
double threshold_of(const db::Store& store, const Series& series) {
  const auto gated = std::find_if(series.points.rbegin(), series.points.rend(),
                                  [](const Point& point) { return point.baseline.has_value(); });
  if (gated != series.points.rend()) {
    db::Statement stored(
        store.connection(),
        "SELECT threshold / abs(?) FROM evidence WHERE run_id = ? AND series_id = ?");
    if (stored.with(gated->baseline, gated->run, series.id).next() && stored.number(0)) {
      return stored.number(0).value_or(0);
    }
  }
  const auto standard = std::ranges::find(standard_metrics(), series.metric, &Metric::name);
  const std::string_view usual = standard != standard_metrics().end() && standard->gated()
                                     ? standard->threshold
                                     : metric_named("time").threshold;
  return usual.ends_with('%') && !series.metric.starts_with("counter.")
             ? std::stod(std::string(usual)) / 100
             : 0;
}

double median_of(std::span<const double> values) {
  return stats::median({values.begin(), values.end()});
}

/// Looks for creep in one stretch of a series after another. Places are those of `Figures`.
class Search {
 public:
  Search(const Series& series, const Analysis& analysis, double threshold)
      : series_(&series),
        analysis_(&analysis),
        threshold_(threshold),
        figures_(figures_of(series)) {
    // Without noise, the levels are the series less its lone spikes.
    auto level = analysis.levels.begin();
    for (std::size_t i = 0; analysis.exact && i < figures_.values.size(); ++i) {
      level += figures_.points[i] >= level->end ? 1 : 0;
      figures_.values[i] = level->value;
    }
  }

  /// The stretches lie between the steps that were large enough to fail the gate.
  std::optional<Creep> latest() const {
    std::size_t end = figures_.values.size();
    for (const Change& change : std::views::reverse(analysis_->changes)) {
      if (std::abs(jump(change)) <= threshold_ * std::abs(change.before)) {
        continue;
      }
      if (auto creep = within(place_of(change.point), end)) {
        return is_undone(*creep) ? std::nullopt : creep;
      }
      end = place_of(change.point);
    }
    auto creep = within(0, end);
    return creep && is_undone(*creep) ? std::nullopt : creep;
  }

 private:
  std::size_t place_of(std::size_t point) const {
    return static_cast<std::size_t>(std::ranges::lower_bound(figures_.points, point) -
                                    figures_.points.begin());
  }

  /// How much of a change came at once. On a slope, levels lie further apart than their ends do.
  double jump(const Change& change) const {
    const std::size_t place = place_of(change.point);
    const double whole = change.after - change.before;
    const double sudden = figures_.values[place] - figures_.values[place - 1];
    return sudden / whole > 0.6 ? whole : sudden;
  }

  bool is_undone(const Creep& creep) const {
    return worsening(*series_, creep.before, analysis_->levels.back().value) <= 0;
  }

  std::optional<Creep> within(std::size_t begin, std::size_t end) const {
    const auto values = std::span(figures_.values).subspan(begin, end - begin);
    if (values.size() < (analysis_->exact ? 3U : 8U)) {
      return std::nullopt;
    }
    // Each end is the median of enough points to bring the noise well under the threshold.
    const double noise = analysis_->exact ? 0 : stats::noise_of(values);
    const double allowed = threshold_ * std::abs(median_of(values));
    const double needed = allowed > 0 ? std::min(std::pow(12 * noise / allowed, 2), 1e9) : 0;
    const std::size_t width =
        analysis_->exact ? 1
                         : std::clamp<std::size_t>(static_cast<std::size_t>(needed), 3,
                                                   std::max<std::size_t>(3, values.size() / 4)) |
                               1U;
    Creep creep;
    creep.before = creep.after = median_of(values.last(width));
    const std::size_t stride = std::max<std::size_t>(1, width / 2);
    double most = 0;
    for (std::size_t at = 0; at + width <= values.size(); at += stride) {
      const double level = median_of(values.subspan(at, width));
      if (const double worse = worsening(*series_, level, creep.after); worse >= most) {
        most = worse;
        creep.before = level;
        creep.from = figures_.points[begin + at + (width / 2)];
      }
    }
    creep.to = figures_.points[end - 1];
    creep.threshold = threshold_ * std::abs(creep.before);
    const double margin = 12 * noise / std::sqrt(static_cast<double>(width));
    if (most <= std::max(creep.threshold, margin)) {
      return std::nullopt;
    }
    describe(creep);
    const bool one_step = std::ranges::any_of(creep.steps, [&](const Change& step) {
      return !analysis_->exact && std::abs(jump(step)) > 0.7 * most;
    });
    return one_step ? std::nullopt : std::optional(creep);
  }

  void describe(Creep& creep) const {
    std::ranges::copy_if(analysis_->changes, std::back_inserter(creep.steps),
                         [&](const Change& change) {
                           return change.point > creep.from && change.point <= creep.to;
                         });
    std::optional<double> baseline;
    for (std::size_t i = creep.from; i <= creep.to; ++i) {
      if (const auto& now = series_->points[i].baseline) {
        creep.refreshes += baseline && baseline != now ? 1 : 0;
        baseline = now;
      }
    }
  }

  const Series* series_;
  const Analysis* analysis_;
  double threshold_;
  Figures figures_;
};

}  // namespace

std::optional<Creep> find_creep(const db::Store& store, const Series& series,
                                const Analysis& analysis) {
  const double threshold = threshold_of(store, series);
  return threshold > 0 ? Search(series, analysis, threshold).latest() : std::nullopt;
}

}  // namespace driftgate::history
