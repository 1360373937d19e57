#include "cli/newest_runs.h"

#include <fmt/format.h>

#include <algorithm>

#include "db/merge.h"
#include "db/runs.h"

namespace driftgate::cli {
namespace {

std::string why_none(const db::Store& store) {
  db::Statement last(store.connection(),
                     "SELECT code, commit_hash, dirty FROM results "
                     "WHERE purpose IN ('gate', 'refresh') ORDER BY recorded_at DESC LIMIT 1");
  if (!last.next()) {
    return "it has no results that driftgate measured";
  }
  if (last.text(0).value_or("").empty()) {
    return "it does not say which code was measured";
  }
  const auto commit = last.text(1);
  return fmt::format("it was measured on different code than this checkout has: {}{}",
                     commit ? "commit " + *commit : "a folder outside git",
                     last.integer(2) != 0 ? ", with uncommitted changes" : "");
}

}  // namespace

std::string NewestRuns::add(const std::filesystem::path& database) {
  const db::Store store = db::open_source(database);
  bool any = false;
  decltype(newest_) own;
  db::RunFilter filter;
  filter.code = code_;
  db::for_each_run(store, filter, [&](const db::StoredRun& stored) {
    if (stored.purpose != "gate" && stored.purpose != "refresh") {
      return;
    }
    any = true;
    if (!selector_->selects(stored.case_name)) {
      return;
    }
    const auto run = std::make_shared<db::StoredRun>(stored);
    // A worker that dies at its start leaves a run without metrics, which outdates all of the test.
    const Series bare{run->case_name, "", ""};
    own.erase(bare);
    if (run->metrics.empty()) {
      own.erase(own.lower_bound(bare), own.lower_bound({run->case_name + '\0', "", ""}));
      own[bare] = run;
    }
    for (db::StoredMetric& metric : run->metrics) {
      metric.baseline_record.clear();
      if (run->verdict == name_of(Verdict::Pass)) {
        metric.record = std::string();
      }
      own[{run->case_name, metric.metric, metric.machine}] = run;
    }
  });
  for (const auto& [series, run] : own) {
    auto& known = newest_[series];
    if (!known || std::tie(known->recorded_at, known->uid) < std::tie(run->recorded_at, run->uid)) {
      known = run;
    }
  }
  return any ? "" : why_none(store);
}

void NewestRuns::settle_bare_runs() {
  for (auto first = newest_.begin(); first != newest_.end();) {
    const auto end = newest_.lower_bound({std::get<0>(first->first) + '\0', "", ""});
    if (const auto bare = first->second; bare->metrics.empty()) {
      for (auto other = std::next(first); other != end;) {
        other = other->second->recorded_at <= bare->recorded_at ? newest_.erase(other)
                                                                : std::next(other);
      }
    }
    first = end;
  }
}

std::vector<db::StoredRun> NewestRuns::take() {
  settle_bare_runs();
  std::map<std::pair<std::string, std::string>, std::shared_ptr<db::StoredRun>> by_name;
  for (const auto& [series, run] : newest_) {
    by_name[{run->case_name, run->uid}] = run;
  }
  for (const auto& [key, run] : by_name) {
    std::erase_if(run->metrics, [&, &own = *run](const db::StoredMetric& metric) {
      const auto found = newest_.find({own.case_name, metric.metric, metric.machine});
      return found == newest_.end() || found->second->uid != own.uid;
    });
  }
  newest_.clear();
  std::vector<db::StoredRun> runs;
  runs.reserve(by_name.size());
  for (const auto& [key, run] : by_name) {
    runs.push_back(std::move(*run));
  }
  return runs;
}

}  // namespace driftgate::cli
