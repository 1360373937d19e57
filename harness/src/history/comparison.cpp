#include "history/comparison.h"

#include <fmt/format.h>

#include "core/error.h"
#include "core/json.h"
#include "history/series.h"

namespace driftgate::history {
namespace {

/// Finds the record at one end of a comparison, for one series after another.
class End {
 public:
  End(const db::Store& store, std::string name)
      : name_(std::move(name)),
        relative_(name_ == "latest" || name_ == "previous"),
        find_(store.connection(),
              fmt::format(
                  "SELECT json FROM measurements JOIN runs ON runs.id = measurements.run_id "
                  "JOIN evidence USING (run_id, series_id) JOIN records ON records.id = record_id "
                  "WHERE series_id = ?2 AND {} ORDER BY {} recorded_at DESC, runs.id DESC "
                  "LIMIT 1 OFFSET {}",
                  relative_ ? "?1 = ?1" : kNames, relative_ ? "" : "dirty,",
                  name_ == "previous" ? 1 : 0)) {
    db::Statement commits(store.connection(),
                          fmt::format("SELECT count(*), count(DISTINCT iif(branch = ?1, NULL, "
                                      "commit_hash)) FROM runs WHERE {}",
                                      kNames));
    commits.with(name_).next();
    if (!relative_ && commits.integer(0) == 0) {
      throw Error(fmt::format("the history has no commit, branch or run '{}'", name_));
    }
    if (!relative_ && commits.integer(1) > 1) {
      throw Error(fmt::format("several commits start with '{}'; give more of the hash", name_));
    }
  }

  std::optional<Measurement> of(const SeriesName& series) {
    if (!find_.with(name_, series.id).next()) {
      return std::nullopt;
    }
    return measurement_from_json(series.metric, Json::parse(find_.text(0).value_or("")));
  }

 private:
  static constexpr const char* kNames =
      "(branch = ?1 OR (length(?1) >= 4 AND ?1 IN (substr(commit_hash, 1, length(?1)), "
      "substr(uid, 1, length(?1)))))";

  std::string name_;
  bool relative_;
  db::Statement find_;
};

}  // namespace

std::vector<Pair> compare(const db::Store& store, const ComparisonQuery& query) {
  End first(store, query.before);
  End second(store, query.after);
  std::vector<Pair> pairs;
  for (const SeriesName& series : find_series(store, query.case_name, query.metric, "*")) {
    auto before = first.of(series);
    auto after = second.of(series);
    if (before && after) {
      pairs.push_back({series.case_name, series.machine, std::move(*before), std::move(*after)});
    }
  }
  return pairs;
}

}  // namespace driftgate::history
