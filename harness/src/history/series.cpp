#include "history/series.h"

#include <algorithm>
#include <map>
#include <set>

#include "core/json.h"
#include "core/text.h"
#include "core/verdict.h"
#include "history/folding.h"

namespace driftgate::history {
namespace {

std::vector<Setup> read_setups(const db::Store& store) {
  std::vector<Setup> setups;
  std::map<Toolchain, std::size_t> variants;
  db::Statement rows(store.connection(),
                     "SELECT setups.id, json, method, better, exact FROM setups "
                     "JOIN records ON records.id = toolchain_id ORDER BY 1");
  while (rows.next()) {
    setups.resize(static_cast<std::size_t>(rows.integer(0)) + 1);
    Setup& setup = setups.back();
    setup.versions = Json::parse(rows.view(1)).get<Toolchain>();
    if (!rows.view(2).empty()) {
      setup.versions["method"] = rows.view(2);
    }
    if (rows.number(3)) {
      setup.better = static_cast<Better>(rows.integer(3));
    }
    setup.exact = rows.integer(4) != 0;
    setup.variant = variants.try_emplace(setup.versions, variants.size()).first->second;
  }
  return setups;
}

using RunsBySeries = std::map<std::int64_t, std::vector<std::int64_t>>;

RunsBySeries runs_by_series(const db::Store& store, const Filter& filter) {
  db::Statement rows(store.connection(),
                     "SELECT series_id, run_id FROM evidence WHERE run_id IN (SELECT ? UNION ALL "
                     "SELECT runs.id FROM commits JOIN checkouts ON commit_id = commits.id "
                     "JOIN runs ON checkout_id = checkouts.id WHERE hash = ?)");
  rows.with(filter.only_run, filter.only_commit);
  RunsBySeries runs;
  while (rows.next()) {
    runs[rows.integer(0)].push_back(rows.integer(1));
  }
  return runs;
}

}  // namespace

std::vector<SeriesName> find_series(const db::Store& store, const std::string& case_name,
                                    const std::string& metric, const std::string& machine) {
  std::vector<SeriesName> found;
  db::Statement rows(store.connection(),
                     "SELECT id, case_name, metric, machine, unit FROM series ORDER BY 2, 3, 4, 5");
  const auto text = [&](int column) { return std::string(rows.view(column)); };
  while (rows.next()) {
    if (matches_case(case_name, rows.view(1)) && matches_wildcard(metric, rows.view(2)) &&
        matches_wildcard(machine, rows.view(3))) {
      found.push_back({rows.integer(0), text(1), text(2), text(3), text(4)});
    }
  }
  return found;
}

class SeriesReader::Source {
 public:
  Source(const db::Store& store, const Filter& filter, const Ancestry& ancestry)
      : timeline_(store, ancestry),
        filter_(filter),
        period_(db::parse_period(filter.since, filter.until)),
        setups_(read_setups(store)),
        select_(store.connection(),
                "SELECT checkout_id, setup_id, moment, value, baseline, verdict, run_id "
                "FROM measurements WHERE series_id = ? AND run_id BETWEEN ? AND ?") {
    if (!filter.only_commit.empty() || filter.only_run != 0) {
      runs_ = runs_by_series(store, filter);
    }
    const bool ranged = !filter.commits.empty();
    const auto range = ranged ? timeline_.range(filter.commits, ancestry) : std::set<std::string>();
    const bool any_branch = filter.branch.empty() || filter.branch == "*";
    const auto aside = filter.follow_head && filter.branch.empty() && !ranged
                           ? timeline_.beside_head(ancestry)
                           : std::set<std::string>();
    for (const Checkout& checkout : timeline_.checkouts()) {
      const std::string commit = checkout.commit.value_or("");
      wanted_.push_back((any_branch || checkout.branch == filter.branch) &&
                        !aside.contains(commit) && (!ranged || range.contains(commit)));
    }
  }

  Series read(const SeriesName& name) {
    rows_.clear();
    if (runs_) {
      for (const std::int64_t run : (*runs_)[name.id]) {
        read_rows(name.id, run, run);
      }
    } else {
      read_rows(name.id, 0, INT64_MAX);
    }
    return fold(name, rows_, filter_.each_run);
  }

  std::size_t dirty_results = 0;

 private:
  void read_rows(std::int64_t series, std::int64_t first_run, std::int64_t last_run) {
    select_.with(series, first_run, last_run);
    while (select_.next()) {
      const auto checkout = static_cast<std::size_t>(select_.integer(0));
      const auto setup = static_cast<std::size_t>(select_.integer(1));
      const db::Moment moment = select_.integer(2);
      // An id beyond those known belongs to a run that was stored while this reader was open.
      if (checkout >= wanted_.size() || setup >= setups_.size() || !wanted_[checkout] ||
          moment < period_.since || moment > period_.until) {
        continue;
      }
      const Row row{&timeline_.checkouts()[checkout],
                    &setups_[setup],
                    moment,
                    select_.number(3),
                    select_.number(4),
                    kept(select_.view(5)),
                    select_.integer(6)};
      if (row.checkout->dirty && !filter_.dirty) {
        ++dirty_results;
      } else if (row.verdict != name_of(Verdict::Skipped)) {
        rows_.push_back(row);
      }
    }
  }

  std::string_view kept(std::string_view verdict) {
    if (verdict != last_verdict_) {
      last_verdict_ = *verdicts_.emplace(verdict).first;
    }
    return last_verdict_;
  }

  Timeline timeline_;
  Filter filter_;
  db::Period period_;
  std::vector<Setup> setups_;  ///< By row id.
  std::vector<bool> wanted_;   ///< By a checkout's row id.
  db::Statement select_;
  std::optional<RunsBySeries> runs_;  ///< If only these are to be read.
  std::vector<Row> rows_;
  std::set<std::string> verdicts_;
  std::string_view last_verdict_;
};

SeriesReader::SeriesReader(const db::Store& store, const Filter& filter, const Ancestry& ancestry)
    : names_(find_series(store, filter.case_name, filter.metric, filter.machine)),
      source_(std::make_unique<Source>(store, filter, ancestry)) {}

SeriesReader::~SeriesReader() = default;

Series SeriesReader::read(const SeriesName& name) { return source_->read(name); }

std::size_t SeriesReader::dirty_results() const { return source_->dirty_results; }

}  // namespace driftgate::history
