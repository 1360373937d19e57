#include "db/batch.h"

#include <fmt/format.h>

#include <cmath>

#include "core/error.h"
#include "db/renames.h"
#include "db/shared_rows.h"
#include "db/timestamp.h"

namespace driftgate::db {
namespace {

Moment moment_of(const StoredRun& run) {
  const auto moment = parse_timestamp(run.recorded_at);
  if (!moment) {
    throw Error(fmt::format("'{}' is not a time such as 2027-01-31T09:30:00Z", run.recorded_at));
  }
  return *moment;
}

/// A time that is already in UTC, with seconds, is kept to the letter.
std::string in_utc(const std::string& text, Moment moment) {
  constexpr std::string_view kShortest = "2027-01-31T09:30:00Z";
  const bool keep = text.size() >= kShortest.size() && text.ends_with('Z') &&
                    text[kShortest.find('T')] == 'T' && !text.contains(',');
  return keep ? text : format_timestamp(moment);
}

void check_figures(const StoredRun& run, const StoredMetric& metric) {
  for (const auto& figure : {metric.value, metric.baseline, metric.reference, metric.threshold}) {
    if (figure && !std::isfinite(*figure)) {
      throw Error(fmt::format("{} of {} has the figure {}", metric.metric, run.case_name, *figure));
    }
  }
}

}  // namespace

class Batch::Writer {
 public:
  explicit Writer(const Connection& connection)
      : connection_(&connection),
        transaction_(connection),
        renames_(connection),
        shared_(connection),
        add_run_(connection,
                 "INSERT INTO runs (uid, case_name, former_name, purpose, verdict, reason, "
                 "checkout_id, code, toolchain_id, recorded_at, moment, seconds, details) VALUES "
                 "(?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (uid) DO NOTHING"),
        find_run_(
            connection,
            "SELECT id, case_name FROM runs WHERE uid = ? AND checkout_id = ? AND moment = ?"),
        add_measurement_(connection, "INSERT INTO measurements VALUES (?, ?, ?, ?, ?, ?, ?, ?)"),
        has_value_(connection,
                   "SELECT value IS ? FROM measurements WHERE series_id = ? AND run_id = ?"),
        add_evidence_(connection, "INSERT INTO evidence VALUES (?, ?, ?, ?, ?, ?, ?)") {
    // Each series grows at a page of its own. This keeps those of 16,000 series in memory.
    connection.execute("PRAGMA cache_size = -65536");
  }

  std::size_t add(const StoredRun& run) {
    const Row row = row_of(run);
    std::size_t added = 0;
    for (const StoredMetric& metric : run.metrics) {
      added += add_metric(run, row, metric) ? 1 : 0;
    }
    return added;
  }

  void adopt(const Connection& other) {
    bool renamed = false;
    Statement renames(other, "SELECT moment, old_name, new_name FROM renames");
    while (renames.next()) {
      renamed |= Renames::add(*connection_, renames.integer(0), renames.view(1), renames.view(2));
    }
    if (renamed) {
      renames_ = Renames(*connection_);
      renames_.apply(*connection_);
    }
    Statement add_commit(
        *connection_,
        "INSERT INTO commits (hash, first_seen, position) VALUES (?1, ?2, ?3) ON CONFLICT (hash) "
        "DO UPDATE SET position = ?3 WHERE position IS NULL OR position < ?3");
    Statement commits(other,
                      "SELECT hash, first_seen, position FROM commits WHERE position NOT NULL");
    while (commits.next()) {
      add_commit.with(commits.view(0), commits.integer(1), commits.integer(2)).run();
    }
  }

  void commit() { transaction_.commit(); }

 private:
  /// A run as it is stored.
  struct Row {
    std::int64_t id = 0;
    std::string case_name;
    std::int64_t checkout = 0;
    std::int64_t toolchain = 0;
    Moment moment = 0;
  };

  Row row_of(const StoredRun& run) {
    const Moment moment = moment_of(run);
    const std::string& recorded_as = run.former_name.empty() ? run.case_name : run.former_name;
    Row row{0, renames_.current(recorded_as, moment), shared_.checkout(run.revision, moment),
            shared_.toolchain(run.toolchain), moment};
    add_run_
        .with(run.uid, row.case_name,
              row.case_name == recorded_as ? std::nullopt : std::optional(recorded_as), run.purpose,
              run.verdict, run.reason, row.checkout, run.revision.code, row.toolchain,
              in_utc(run.recorded_at, moment), moment, run.seconds, run.details)
        .run();
    if (connection_->changes() != 0) {
      row.id = connection_->inserted_id();
      return row;
    }
    if (!find_run_.with(run.uid, row.checkout, moment).next()) {
      throw Error(
          fmt::format("the run {} is already stored, with another checkout or time", run.uid));
    }
    row.id = find_run_.integer(0);
    row.case_name = find_run_.view(1);
    find_run_.restart();
    return row;
  }

  bool add_metric(const StoredRun& run, const Row& row, const StoredMetric& metric) {
    check_figures(run, metric);
    const std::int64_t series = shared_.series(row.case_name, metric);
    if (has_value_.with(metric.value, series, row.id).next()) {
      const bool same = has_value_.integer(0) != 0;
      has_value_.restart();
      if (!same) {
        throw Error(fmt::format("the run {} is already stored, with another figure for {}", run.uid,
                                metric.metric));
      }
      return false;
    }
    const SharedRows::Records records{shared_.record(metric.record),
                                      shared_.record(metric.baseline_record)};
    add_measurement_
        .with(series, row.id, row.checkout, shared_.setup(row.toolchain, metric, records),
              row.moment, metric.value, metric.baseline, metric.verdict)
        .run();
    add_evidence_
        .with(row.id, series, metric.note, metric.reference, metric.threshold, records.now,
              records.baseline)
        .run();
    return true;
  }

  const Connection* connection_;
  Transaction transaction_;
  Renames renames_;
  SharedRows shared_;
  Statement add_run_;
  Statement find_run_;
  Statement add_measurement_;
  Statement has_value_;
  Statement add_evidence_;
};

Batch::Batch(const Store& store) : writer_(std::make_unique<Writer>(store.connection())) {}

Batch::~Batch() = default;

std::size_t Batch::add(const StoredRun& run) { return writer_->add(run); }

void Batch::adopt(const Store& other) { writer_->adopt(other.connection()); }

void Batch::commit() { writer_->commit(); }

}  // namespace driftgate::db
