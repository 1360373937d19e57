#include "report/series_state.h"

#include <fmt/format.h>

#include <algorithm>

#include "history/explanation.h"
#include "report/status.h"

namespace driftgate::report {
namespace {

constexpr std::size_t kReportedParts = 10;
/// Only the newest changes of a series get a breakdown, which keeps the page small.
constexpr std::size_t kExplainedChanges = 3;

std::vector<MovedParts> moved_parts(const Measurement& before, const Measurement& after) {
  std::vector<MovedParts> out;
  for (const std::string by : {kByFunction, kByOperator, kByKernel}) {
    if (!before.breakdowns.contains(by) || !after.breakdowns.contains(by)) {
      continue;
    }
    auto parts = profile::differences(before.breakdowns.at(by), after.breakdowns.at(by));
    parts.resize(std::min(parts.size(), kReportedParts));
    if (!parts.empty()) {
      const bool calls = by == kByOperator;
      out.push_back({fmt::format("{} by {}", calls ? "calls" : after.metric, by),
                     calls ? "" : after.unit, std::move(parts)});
    }
  }
  return out;
}

void settle_status(const history::Series& series, SeriesState& state) {
  state.status = state.verdict;
  if (state.against && state.value) {
    state.move = {*state.against, *state.value};
  }
  const auto worsen = [&](const char* status, double before, double after) {
    if (rank_of(status) < rank_of(state.status)) {
      state.status = status;
      state.move = {before, after};
    }
  };
  if (state.creep) {
    worsen("creep", state.creep->before, state.creep->after);
  }
  if (state.changes.empty()) {
    return;
  }
  const double before = state.changes.front().change.before;
  const double after = state.changes.back().change.after;
  if (history::worsening(series, before, after) > state.threshold.value_or(0)) {
    worsen("worsened", before, after);
  } else if (!state.move) {
    state.move = {before, after};
  }
}

}  // namespace

void describe_past(const db::Store& store, const history::Series& series, std::size_t first,
                   SeriesState& state) {
  if (series.points.empty()) {
    return;
  }
  const history::Analysis analysis = history::analyse(series);
  const auto commit_at = [&](std::size_t point) {
    return series.points.at(point).checkout->commit.value_or("");
  };
  for (const history::Level& level : analysis.levels) {
    if (level.end > first) {
      state.levels.push_back(
          {std::max(level.begin, first) - first, level.end - first, level.value, level.noise});
    }
  }
  for (history::Mark mark : series.marks) {
    if (mark.point > first) {
      mark.point -= first;
      state.marks.push_back(std::move(mark));
    }
  }
  std::size_t later = analysis.changes.size();
  for (const history::Change& change : analysis.changes) {
    const bool explained = later-- <= kExplainedChanges;
    if (change.point <= first) {
      continue;
    }
    const history::Point& before = series.points.at(change.previous);
    const history::Point& after = series.points.at(change.point);
    ShownChange shown{change, commit_at(change.point), commit_at(change.good),
                      commit_at(change.bad)};
    shown.change.point -= first;
    if (const auto pair =
            explained ? history::between(store, series, before, after) : std::nullopt) {
      shown.moved = moved_parts(pair->before, pair->after);
    }
    state.changes.push_back(std::move(shown));
  }
  if (auto creep = history::find_creep(store, series, analysis); creep && creep->to > first) {
    state.creep = std::move(creep);
  }
}

void describe_present(const db::StoredRun& run, const history::Series& series, SeriesState& state) {
  state.revision = run.revision;
  for (const db::StoredMetric& metric : run.metrics) {
    if (metric.metric != state.name.metric || metric.machine != state.name.machine) {
      continue;
    }
    state.verdict = metric.verdict;
    state.value = metric.value;
    state.against = metric.reference ? metric.reference : metric.baseline;
    state.threshold = metric.threshold;
    state.note = metric.note;
    if (rank_of(run.verdict) >= rank_of("pass")) {
      continue;
    }
    // A count's parts explain any red, such as one more allocation. A time's are too noisy for
    // that.
    const auto baseline = metric.baseline_measurement();
    const auto now = metric.measurement();
    if (baseline && now && (now->kind == MetricKind::Count || metric.verdict != "pass")) {
      state.moved = moved_parts(*baseline, *now);
    }
  }
  settle_status(series, state);
  const auto [before, after] = state.move.value_or(std::pair(0.0, 0.0));
  const bool is_news = state.status == "stale" || state.status == "improved" ||
                       history::worsening(series, before, after) > 0;
  state.weight = history::size_of_change(before, after) * (is_news ? 1 : -1);
}

}  // namespace driftgate::report
