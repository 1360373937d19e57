#include "db/store.h"

#include <fmt/format.h>

#include "core/error.h"
#include "core/file.h"
#include "db/batch.h"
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
  Batch batch(*this);
  batch.add(new_run(outcome, purpose, revision));
  batch.commit();
}

}  // namespace driftgate::db
