#include "db/runs.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "core/error.h"
#include "core/json.h"
#include "core/text.h"

namespace driftgate::db {
namespace {

/// Remembers whether each text fitted, since few texts recur in many rows.
class Pattern {
 public:
  using Match = bool (*)(std::string_view, std::string_view);

  Pattern(std::string pattern, Match match) : pattern_(std::move(pattern)), match_(match) {}

  bool is_given() const { return !pattern_.empty() && pattern_ != "*"; }

  bool fits(std::string_view text) {
    if (!is_given()) {
      return true;
    }
    const auto known = known_.find(text);
    return known != known_.end() ? known->second
                                 : known_.emplace(text, match_(pattern_, text)).first->second;
  }

 private:
  std::string pattern_;
  Match match_;
  std::map<std::string, bool, std::less<>> known_;
};

class RunReader {
 public:
  RunReader(const Connection& connection, const RunFilter& filter)
      : metric_(filter.metric, matches_wildcard),
        machine_(filter.machine, matches_wildcard),
        run_(connection,
             "SELECT uid, case_name, former_name, purpose, verdict, reason, commits.hash, branch, "
             "dirty, code, json, recorded_at, seconds, details FROM runs "
             "JOIN checkouts ON checkouts.id = checkout_id "
             "LEFT JOIN commits ON commits.id = commit_id "
             "JOIN records ON records.id = toolchain_id WHERE runs.id = ?"),
        metrics_(connection,
                 "SELECT metric, unit, machine, verdict, value, baseline, reference, threshold, "
                 "note, (SELECT json FROM records WHERE id = record_id), "
                 "(SELECT json FROM records WHERE id = baseline_record_id) FROM evidence "
                 "CROSS JOIN measurements USING (series_id, run_id) "
                 "CROSS JOIN series ON series.id = series_id WHERE evidence.run_id = ?") {}

  /// Nothing if the filter leaves it no metric.
  std::optional<StoredRun> read(std::int64_t id) {
    StoredRun run;
    run.metrics = metrics_of(id);
    if ((run.metrics.empty() && (metric_.is_given() || machine_.is_given())) ||
        !run_.with(id).next()) {
      return std::nullopt;
    }
    run.uid = run_.view(0);
    run.case_name = run_.view(1);
    run.former_name = run_.view(2);
    run.purpose = run_.view(3);
    run.verdict = run_.view(4);
    run.reason = run_.view(5);
    run.revision.commit = run_.text(6);
    run.revision.branch = run_.text(7);
    run.revision.dirty = run_.integer(8) != 0;
    run.revision.code = run_.view(9);
    if (run_.view(10) != toolchain_json_) {
      toolchain_json_ = run_.view(10);
      toolchain_ = Json::parse(toolchain_json_).get<Toolchain>();
    }
    run.toolchain = toolchain_;
    run.recorded_at = run_.view(11);
    run.seconds = run_.number(12).value_or(0);
    run.details = run_.view(13);
    return run;
  }

 private:
  std::vector<StoredMetric> metrics_of(std::int64_t id) {
    std::vector<StoredMetric> metrics;
    const auto text = [&](int column) { return std::string(metrics_.view(column)); };
    metrics_.with(id);
    while (metrics_.next()) {
      if (metric_.fits(metrics_.view(0)) && machine_.fits(metrics_.view(2))) {
        metrics.push_back({text(0), text(1), text(2), text(3), metrics_.number(4),
                           metrics_.number(5), metrics_.number(6), metrics_.number(7), text(8),
                           text(9), text(10)});
      }
    }
    std::ranges::sort(metrics, {}, [](const StoredMetric& one) {
      return std::tie(one.metric, one.machine, one.unit);
    });
    return metrics;
  }

  Pattern metric_;
  Pattern machine_;
  Statement run_;
  Statement metrics_;
  std::string toolchain_json_;
  Toolchain toolchain_;
};

}  // namespace

void for_each_run(const Store& store, const RunFilter& filter,
                  const std::function<void(const StoredRun&)>& visit) {
  // Left out when it is no condition, as SQLite would then go through the index for every run.
  const char* checkout =
      filter.branch.empty() && filter.commit.empty()
          ? "?1 = ?2"
          : "checkout_id IN (SELECT checkouts.id FROM checkouts LEFT JOIN commits ON commits.id = "
            "commit_id WHERE ?1 IN ('', branch) AND ?2 IN ('', hash))";
  Statement ids(store.connection(),
                fmt::format("SELECT id, case_name FROM runs WHERE {} AND ?3 IN ('', purpose) AND "
                            "?4 IN ('', code) AND moment BETWEEN ?5 AND ?6 ORDER BY moment, uid",
                            checkout));
  ids.with(filter.branch, filter.commit, filter.purpose, filter.code, filter.since, filter.until);
  Pattern case_name(filter.case_name, matches_case);
  RunReader reader(store.connection(), filter);
  while (ids.next()) {
    if (const auto run = case_name.fits(ids.view(1)) ? reader.read(ids.integer(0)) : std::nullopt) {
      visit(*run);
    }
  }
}

StoredRun run_with_id(const Store& store, std::int64_t id) {
  auto run = RunReader(store.connection(), {}).read(id);
  if (!run) {
    throw Error(
        fmt::format("{} has no run with the row id {}", store.connection().file().string(), id));
  }
  return std::move(*run);
}

}  // namespace driftgate::db
