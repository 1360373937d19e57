#include "report/overview.h"

#include <algorithm>

#include "core/text.h"
#include "db/runs.h"
#include "report/series_state.h"
#include "report/status.h"

namespace driftgate::report {
namespace {

/// A series that has had no run for this long before the newest one is no news any more.
constexpr db::Moment kDormantAfter = db::Moment{14} * 24 * 3600 * 1000;

/// What a run says of its whole test.
struct Ending {
  std::string verdict;
  std::string reason;
  Revision revision;
  db::Moment recorded = 0;
};

Ending ending_of(const db::StoredRun& run) {
  return {run.verdict, run.reason, run.revision, db::parse_timestamp(run.recorded_at).value_or(0)};
}

class Surveyor {
 public:
  Surveyor(const db::Store& store, const history::Filter& filter, const history::Ancestry& ancestry,
           std::size_t last)
      : store_(&store),
        filter_(filter),
        ancestry_(&ancestry),
        last_(last),
        reader_(store, filter, ancestry) {}

  Overview run(const std::function<void()>& between) {
    for (const history::SeriesName& name : reader_.names()) {
      between();
      add_series(name);
    }
    add_early_errors();
    for (const auto& [name, test] : cases_) {
      for (const Ending& ending : test.endings) {
        if (ending.recorded >= out_.recorded) {
          out_.recorded = ending.recorded;
          out_.revision = ending.revision;
        }
      }
    }
    for (auto& [name, test] : cases_) {
      out_.cases.push_back(concluded(name, std::move(test)));
    }
    std::ranges::stable_sort(out_.cases, {}, [](const CaseState& test) {
      return std::pair(rank_of(test.status), test.series.empty() ? 0 : -test.series.front().weight);
    });
    return std::move(out_);
  }

 private:
  struct Test {
    std::vector<SeriesState> series;
    std::vector<Ending> endings;  ///< Of each series' newest run, then of any early error.
  };

  /// Work in progress has no place in a history, but its newest result is what its author wants.
  std::optional<history::Point> newer_dirty_point(const history::SeriesName& name,
                                                  const std::vector<history::Point>& clean) {
    if (!with_dirty_) {
      history::Filter filter = filter_;
      filter.dirty = true;
      with_dirty_.emplace(*store_, filter, *ancestry_);
    }
    const auto points = with_dirty_->read(name).points;
    const bool newer = !points.empty() && points.back().checkout->dirty &&
                       (clean.empty() || points.back().recorded >= clean.back().recorded);
    return newer ? std::optional(points.back()) : std::nullopt;
  }

  void add_series(const history::SeriesName& name) {
    const std::size_t left_out = reader_.dirty_results();
    history::Series series = reader_.read(name);
    const std::size_t first = series.points.size() - std::min(series.points.size(), last_);
    SeriesState state{.name = name};
    describe_past(*store_, series, first, state);
    if (const auto dirty = reader_.dirty_results() == left_out
                               ? std::nullopt
                               : newer_dirty_point(name, series.points)) {
      series.points.push_back(*dirty);
    }
    if (series.points.empty()) {
      return;
    }
    const db::StoredRun newest = db::run_with_id(*store_, series.points.back().run);
    describe_present(newest, series, state);
    state.recorded = series.points.back().recorded;
    state.chart = out_.charts.encode(std::span(series.points).subspan(first));
    Test& test = cases_[name.case_name];
    test.endings.push_back(ending_of(newest));
    test.series.push_back(std::move(state));
  }

  /// A test that fails before it has named its metrics is in no series.
  void add_early_errors() {
    if (!(filter_.since + filter_.until + filter_.commits).empty() || filter_.machine != "*") {
      return;
    }
    db::Statement rows(
        store_->connection(),
        "SELECT id, case_name, max(moment) FROM runs WHERE verdict = 'error' AND NOT "
        "EXISTS (SELECT 1 FROM evidence WHERE run_id = runs.id) GROUP BY case_name");
    while (rows.next()) {
      const db::StoredRun run = db::run_with_id(*store_, rows.integer(0));
      if (!matches_case(filter_.case_name, run.case_name) ||
          (!filter_.branch.empty() && filter_.branch != "*" &&
           run.revision.branch != filter_.branch)) {
        continue;
      }
      std::vector<Ending>& endings = cases_[run.case_name].endings;
      if (std::ranges::all_of(endings,
                              [&](const Ending& one) { return one.recorded < rows.integer(2); })) {
        endings.push_back(ending_of(run));
      }
    }
  }

  CaseState concluded(const std::string& name, Test test) const {
    const auto dormant = [&](db::Moment recorded) {
      return recorded < out_.recorded - kDormantAfter;
    };
    const Ending newest = std::ranges::max(test.endings, {}, &Ending::recorded);
    // An older run's verdict may be about a metric that has been measured again since.
    for (std::size_t i = 0; i < test.series.size(); ++i) {
      if (test.endings[i].recorded < newest.recorded || filter_.metric != "*") {
        test.endings[i].verdict = test.series[i].verdict;
      }
    }
    const Ending worst = std::ranges::min(test.endings, {}, [&](const Ending& one) {
      return std::tuple(one.revision.commit != newest.revision.commit, dormant(one.recorded),
                        rank_of(one.verdict));
    });
    for (SeriesState& series : test.series) {
      series.status = dormant(series.recorded) ? "dormant" : series.status;
    }
    std::ranges::stable_sort(test.series, {}, [](const SeriesState& series) {
      return std::pair(rank_of(series.status), -series.weight);
    });
    std::string status = dormant(newest.recorded) ? "dormant" : worst.verdict;
    if (!test.series.empty() && rank_of(test.series.front().status) < rank_of(status)) {
      status = test.series.front().status;
    }
    return {name,
            worst.verdict,
            status,
            worst.reason,
            newest.revision,
            newest.recorded,
            std::move(test.series)};
  }

  const db::Store* store_;
  history::Filter filter_;
  const history::Ancestry* ancestry_;
  std::size_t last_;
  history::SeriesReader reader_;
  std::optional<history::SeriesReader> with_dirty_;
  std::map<std::string, Test> cases_;
  Overview out_;
};

}  // namespace

Overview survey(const db::Store& store, const history::Filter& filter,
                const history::Ancestry& ancestry, std::size_t last,
                const std::function<void()>& between) {
  return Surveyor(store, filter, ancestry, last).run(between);
}

}  // namespace driftgate::report
