#include "history/explanation.h"

#include <algorithm>

#include "core/error.h"
#include "db/runs.h"

namespace driftgate::history {
namespace {

struct Result {
  Origin origin;
  db::StoredMetric stored;

  Result(const db::Store& store, const SeriesName& series, const Point& point) {
    db::StoredRun run = db::run_with_id(store, point.run);
    const auto found = std::ranges::find_if(run.metrics, [&](const db::StoredMetric& one) {
      return one.metric == series.metric && one.machine == series.machine &&
             one.unit == series.unit;
    });
    if (found == run.metrics.end()) {
      throw Error("the run " + run.uid + " has no " + series.metric);
    }
    stored = std::move(*found);
    origin = {run.uid, run.revision, run.toolchain, point.value.value_or(0), point.runs};
  }

  Measurement measurement() const {
    Measurement bare;
    bare.metric = stored.metric;
    bare.unit = stored.unit;
    bare.better = stored.unit.ends_with("/s") ? Better::Higher : Better::Lower;
    bare.samples = {origin.value};
    return stored.measurement().value_or(bare);
  }
};

}  // namespace

std::optional<Pair> against_baseline(const db::Store& store, const SeriesName& series,
                                     const Point& point) {
  const Result result(store, series, point);
  const auto baseline = result.stored.baseline_measurement();
  const auto now = result.stored.measurement();
  if (!baseline || !now) {
    return std::nullopt;
  }
  Pair pair{series.case_name, series.machine, *baseline, *now, {}, result.origin};
  pair.from.value = baseline->value();
  return pair;
}

std::optional<Pair> between(const db::Store& store, const SeriesName& series, const Point& before,
                            const Point& after) {
  if (!before.value || !after.value) {
    return std::nullopt;
  }
  const Result first(store, series, before);
  const Result second(store, series, after);
  return Pair{series.case_name,     series.machine, first.measurement(),
              second.measurement(), first.origin,   second.origin};
}

}  // namespace driftgate::history
