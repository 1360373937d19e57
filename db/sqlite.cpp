#include "db/sqlite.h"

#include <fmt/format.h>
#include <sqlite3.h>

#include "core/error.h"

namespace driftgate::db {

Connection::Connection(const std::filesystem::path& file, bool create)
    : file_(std::filesystem::absolute(file)), handle_(nullptr, sqlite3_close_v2) {
  sqlite3* opened = nullptr;
  // A connection stays on one thread, and its mutex would be taken for every column read.
  const int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | (create ? SQLITE_OPEN_CREATE : 0);
  const int code = sqlite3_open_v2(file_.c_str(), &opened, flags, nullptr);
  handle_.reset(opened);
  check(code);
  sqlite3_busy_timeout(opened, 60'000);
}

int Connection::check(int code) const {
  if (code != SQLITE_OK && code != SQLITE_ROW && code != SQLITE_DONE) {
    throw Error(fmt::format("{}: {}", file_.string(), sqlite3_errmsg(handle())));
  }
  return code;
}

void Connection::execute(const std::string& sql) const {
  check(sqlite3_exec(handle(), sql.c_str(), nullptr, nullptr, nullptr));
}

std::size_t Connection::changes() const {
  return static_cast<std::size_t>(sqlite3_changes(handle()));
}

std::int64_t Connection::inserted_id() const { return sqlite3_last_insert_rowid(handle()); }

Statement::Statement(const Connection& connection, std::string_view sql)
    : connection_(&connection), statement_(nullptr, sqlite3_finalize) {
  sqlite3_stmt* prepared = nullptr;
  connection.check(sqlite3_prepare_v2(connection.handle(), sql.data(), static_cast<int>(sql.size()),
                                      &prepared, nullptr));
  statement_.reset(prepared);
}

void Statement::restart() { sqlite3_reset(statement_.get()); }

void Statement::bind(int index, std::int64_t value) {
  connection_->check(sqlite3_bind_int64(statement_.get(), index, value));
}

void Statement::bind(int index, double value) {
  connection_->check(sqlite3_bind_double(statement_.get(), index, value));
}

void Statement::bind(int index, std::string_view value) {
  // A null pointer would bind NULL, and an empty view may have one.
  connection_->check(sqlite3_bind_text64(statement_.get(), index, value.empty() ? "" : value.data(),
                                         value.size(), SQLITE_TRANSIENT, SQLITE_UTF8));
}

void Statement::bind_null(int index) {
  connection_->check(sqlite3_bind_null(statement_.get(), index));
}

bool Statement::next() { return connection_->check(sqlite3_step(statement_.get())) == SQLITE_ROW; }

std::int64_t Statement::run() {
  std::int64_t last = 0;
  while (next()) {
    last = integer(0);
  }
  return last;
}

int Statement::columns() const { return sqlite3_column_count(statement_.get()); }

std::int64_t Statement::integer(int column) const {
  return sqlite3_column_int64(statement_.get(), column);
}

std::optional<double> Statement::number(int column) const {
  if (sqlite3_column_type(statement_.get(), column) == SQLITE_NULL) {
    return std::nullopt;
  }
  return sqlite3_column_double(statement_.get(), column);
}

std::optional<std::string> Statement::text(int column) const {
  if (sqlite3_column_type(statement_.get(), column) == SQLITE_NULL) {
    return std::nullopt;
  }
  return std::string(view(column));
}

std::string_view Statement::view(int column) const {
  const auto* bytes = reinterpret_cast<const char*>(sqlite3_column_text(statement_.get(), column));
  return {bytes, static_cast<std::size_t>(sqlite3_column_bytes(statement_.get(), column))};
}

Transaction::Transaction(const Connection& connection, Access access) : connection_(&connection) {
  connection.execute(access == Access::Write ? "BEGIN IMMEDIATE" : "BEGIN");
}

Transaction::~Transaction() {
  if (sqlite3_get_autocommit(connection_->handle()) == 0) {
    sqlite3_exec(connection_->handle(), "ROLLBACK", nullptr, nullptr, nullptr);
  }
}

void Transaction::commit() { connection_->execute("COMMIT"); }

}  // namespace driftgate::db
