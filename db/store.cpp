#include "db/store.h"

#include <fmt/format.h>

#include "core/error.h"
#include "core/file.h"
#include "core/hash.h"
#include "core/json.h"
#include "db/migrations.h"

namespace driftgate::db {

namespace fs = std::filesystem;

namespace {

constexpr std::int64_t kApplicationId = 0x44524654;  // "DRFT"

/// How many migrations the file has had. One statement, so that it sees one state of the file.
std::size_t checked_version(const Connection& connection) {
  Statement state(connection,
                  "SELECT user_version, application_id, (SELECT count(*) FROM sqlite_master) "
                  "FROM pragma_user_version, pragma_application_id");
  state.next();
  const auto version = static_cast<std::size_t>(state.integer(0));
  if (state.integer(1) != kApplicationId && (state.integer(2) != 0 || version != 0)) {
    throw Error(connection.file().string() + " is a database of some other program");
  }
  if (version > migrations().size()) {
    throw Error(fmt::format("{} has format {}, and this driftgate reads up to {}; upgrade it",
                            connection.file().string(), version, migrations().size()));
  }
  return version;
}

void migrate(const Connection& connection) {
  if (checked_version(connection) == migrations().size()) {
    return;
  }
  Transaction transaction(connection);
  // Asked again under the lock: another process may have got here first.
  for (const std::string_view sql : migrations().subspan(checked_version(connection))) {
    connection.execute(std::string(sql));
  }
  connection.execute(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}",
                                 kApplicationId, migrations().size()));
  transaction.commit();
}

std::optional<double> value_of(const std::optional<Measurement>& measurement) {
  return measurement ? std::optional(measurement->value()) : std::nullopt;
}

std::int64_t record_id(const Connection& connection, const Measurement& measurement) {
  const std::string json = dump(measurement_to_json(measurement), -1);
  const auto hash = static_cast<std::int64_t>(stable_hash(json));
  const auto run = [&](const char* sql) {
    return Statement(connection, sql).with(hash, json).run();
  };
  const std::int64_t known = run("SELECT id FROM records WHERE hash = ? AND json = ?");
  return known != 0 ? known : run("INSERT INTO records (hash, json) VALUES (?, ?) RETURNING id");
}

}  // namespace

Store::Store(const fs::path& file, bool create) : connection_(file, create) {
  migrate(connection_);
}

Store Store::open_or_create(const fs::path& file) {
  const fs::path folder = fs::absolute(file).parent_path();
  if (folder.filename() == ".driftgate" && !fs::exists(folder / ".gitignore")) {
    write_file(folder / ".gitignore", "*\n");
  }
  fs::create_directories(folder);
  return {file, true};
}

Store Store::open_existing(const fs::path& file) {
  if (!fs::exists(file)) {
    throw Error(fmt::format("there is no history at {}; run ctest first, or name one with --db",
                            file.string()));
  }
  return {file, false};
}

void Store::add(const CaseOutcome& outcome, std::string_view purpose,
                const Revision& revision) const {
  Transaction transaction(connection_);
  const std::int64_t run =
      Statement(connection_,
                "INSERT INTO runs (uid, case_name, purpose, verdict, reason, commit_hash, branch, "
                "dirty, toolchain, recorded_at, seconds, details) VALUES "
                "(lower(hex(randomblob(16))), ?, ?, "
                "?, ?, ?, ?, ?, ?, strftime('%Y-%m-%dT%H:%M:%fZ'), ?, ?) RETURNING id")
          .with(outcome.case_name, purpose, name_of(outcome.verdict), outcome.reason,
                revision.commit, revision.branch, std::int64_t{revision.dirty ? 1 : 0},
                dump(outcome.toolchain, -1), outcome.seconds,
                dump(details_to_json(outcome.details), -1))
          .run();
  Statement add_series(connection_,
                       "INSERT INTO series (case_name, metric, machine, unit) VALUES (?, ?, ?, ?) "
                       "ON CONFLICT DO UPDATE SET unit = unit RETURNING id");
  Statement add_measurement(connection_, "INSERT INTO measurements VALUES (?, ?, ?, ?, ?)");
  Statement add_evidence(connection_, "INSERT INTO evidence VALUES (?, ?, ?, ?)");
  for (const MetricOutcome& metric : outcome.metrics) {
    const std::int64_t series =
        add_series.with(outcome.case_name, metric.metric, metric.machine, metric.unit).run();
    add_measurement
        .with(series, run, value_of(metric.now), value_of(metric.baseline), name_of(metric.verdict))
        .run();
    const auto record =
        metric.now ? std::optional(record_id(connection_, *metric.now)) : std::nullopt;
    add_evidence.with(run, series, metric.note, record).run();
  }
  transaction.commit();
}

}  // namespace driftgate::db
