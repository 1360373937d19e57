#include "history/trend.h"

#include "db/runs.h"

namespace driftgate::history {

Trend trend_of(const db::Store& store, Series series, std::size_t last) {
  if (last != 0 && last < series.points.size()) {
    const std::size_t cut = series.points.size() - last;
    series.points.erase(series.points.begin(),
                        series.points.begin() + static_cast<std::ptrdiff_t>(cut));
    std::erase_if(series.marks, [&](const Mark& mark) { return mark.point < cut; });
    for (Mark& mark : series.marks) {
      mark.point -= cut;
    }
  }
  Analysis analysis = analyse(series);
  auto creep = find_creep(store, series, analysis);
  return {std::move(series), std::move(analysis), std::move(creep)};
}

std::vector<std::string> run_uids(const db::Store& store, std::span<const Point> points) {
  const db::Transaction snapshot(store.connection(), db::Access::Read);
  db::Statement select(store.connection(), "SELECT uid FROM runs WHERE id = ?");
  std::vector<std::string> uids;
  uids.reserve(points.size());
  for (const Point& point : points) {
    uids.emplace_back(select.with(point.run).next() ? select.view(0) : "");
  }
  return uids;
}

std::optional<Latest> latest(const db::Store& store, const std::string& case_name,
                             const std::string& metric, const std::string& machine) {
  db::Statement row(store.connection(),
                    "SELECT run_id, value, baseline, verdict FROM series JOIN measurements ON "
                    "series_id = id WHERE case_name = ? AND metric = ? AND machine = ? AND "
                    "verdict != 'skipped' ORDER BY moment DESC, run_id DESC LIMIT 1");
  if (!row.with(case_name, metric, machine).next()) {
    return std::nullopt;
  }
  const db::StoredRun run = db::run_with_id(store, row.integer(0));
  return Latest{run.recorded_at,          run.revision, row.number(1), row.number(2),
                std::string(row.view(3)), run.uid};
}

}  // namespace driftgate::history
