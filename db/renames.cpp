#include "db/renames.h"

#include <algorithm>

namespace driftgate::db {
namespace {

/// In SQL, the series that `series_id` becomes under the name ?2.
const std::string kRenamedSeries =
    "(SELECT target.id FROM series AS source JOIN series AS target USING (metric, machine, unit) "
    "WHERE source.id = series_id AND target.case_name = ?2)";

}  // namespace

std::size_t rename_cases(const Store& store, const std::map<std::string, std::string>& new_names) {
  if (new_names.empty()) {
    return 0;
  }
  const Connection& connection = store.connection();
  Transaction transaction(connection);
  // After every earlier rename and every run of these tests, whatever their machines' clocks said.
  Moment moment =
      std::max(now(), Statement(connection, "SELECT max(moment) + 1 FROM renames").run());
  Statement runs(connection, "SELECT case_name, moment FROM runs WHERE moment > ?");
  runs.with(moment);
  while (runs.next()) {
    if (new_names.contains(std::string(runs.view(0)))) {
      moment = std::max(moment, runs.integer(1));
    }
  }
  for (const auto& [old_name, new_name] : new_names) {
    Renames::add(connection, moment, old_name, new_name);
  }
  const std::size_t moved = Renames(connection).apply(connection);
  transaction.commit();
  return moved;
}

Renames::Renames(const Connection& connection) {
  Statement rows(connection, "SELECT old_name, moment, new_name FROM renames ORDER BY 2, 1, 3");
  while (rows.next()) {
    by_old_name_[std::string(rows.view(0))].push_back({rows.integer(1), std::string(rows.view(2))});
  }
}

bool Renames::add(const Connection& connection, Moment moment, std::string_view old_name,
                  std::string_view new_name) {
  Statement(connection, "INSERT INTO renames VALUES (?, ?, ?) ON CONFLICT DO NOTHING")
      .with(moment, old_name, new_name)
      .run();
  return connection.changes() != 0;
}

std::string Renames::current(std::string name, Moment recorded) const {
  for (auto renames = by_old_name_.find(name); renames != by_old_name_.end();
       renames = by_old_name_.find(name)) {
    const auto next = std::ranges::lower_bound(renames->second, recorded, {}, &Rename::moment);
    if (next == renames->second.end()) {
      break;
    }
    name = next->new_name;
    recorded = next->moment + 1;
  }
  return name;
}

std::size_t Renames::apply(const Connection& connection) const {
  std::map<std::string, std::vector<std::int64_t>> moves;
  Statement runs(connection,
                 "SELECT id, case_name, coalesce(former_name, case_name) AS name, moment FROM runs "
                 "WHERE name IN (SELECT old_name FROM renames)");
  while (runs.next()) {
    if (const std::string name = current(std::string(runs.view(2)), runs.integer(3));
        name != runs.view(1)) {
      moves[name].push_back(runs.integer(0));
    }
  }
  std::vector<Statement> steps;
  steps.emplace_back(connection,
                     "INSERT OR IGNORE INTO series (case_name, metric, machine, unit) SELECT ?2, "
                     "metric, machine, unit FROM evidence JOIN series ON id = series_id "
                     "WHERE run_id = ?1");
  steps.emplace_back(connection, "UPDATE measurements SET series_id = " + kRenamedSeries +
                                     " WHERE run_id = ?1 AND series_id IN "
                                     "(SELECT series_id FROM evidence WHERE run_id = ?1)");
  steps.emplace_back(connection,
                     "UPDATE evidence SET series_id = " + kRenamedSeries + " WHERE run_id = ?1");
  steps.emplace_back(connection,
                     "UPDATE runs SET former_name = nullif(coalesce(former_name, case_name), ?2), "
                     "case_name = ?2 WHERE id = ?1");
  std::size_t moved = 0;
  for (const auto& [name, ids] : moves) {
    for (const std::int64_t id : ids) {
      for (Statement& step : steps) {
        step.with(id, name).run();
      }
    }
    moved += ids.size();
  }
  connection.execute(
      "DELETE FROM series WHERE NOT EXISTS "
      "(SELECT 1 FROM measurements WHERE series_id = series.id)");
  return moved;
}

}  // namespace driftgate::db
