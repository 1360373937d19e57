#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

struct sqlite3;
struct sqlite3_stmt;

namespace driftgate::db {

class Connection;

/// A prepared statement. Every failure throws an Error that names the database file.
class Statement {
 public:
  Statement(const Connection& connection, std::string_view sql);

  /// Starts the statement again with these parameters.
  template <class... Values>
  Statement& with(const Values&... values) {
    restart();
    int index = 0;
    (bind(++index, values), ...);
    return *this;
  }

  /// Moves to the next row. False when there is none.
  bool next();

  /// Runs to the end, and returns the first column of the last row, or 0.
  std::int64_t run();

  /// Leaves the remaining rows, which frees the file for writers.
  void restart();

  int columns() const;
  std::int64_t integer(int column) const;
  std::optional<double> number(int column) const;
  std::optional<std::string> text(int column) const;

  /// Valid until the statement moves. Empty for NULL.
  std::string_view view(int column) const;

 private:
  void bind(int index, std::int64_t value);
  void bind(int index, double value);
  void bind(int index, std::string_view value);
  void bind_null(int index);
  template <class T>
  void bind(int index, const std::optional<T>& value) {
    value ? bind(index, *value) : bind_null(index);
  }

  const Connection* connection_;
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_;
};

class Connection {
 public:
  /// Creates the file if `create` is set. Waits up to a minute whenever another writer has it.
  Connection(const std::filesystem::path& file, bool create);

  void execute(const std::string& sql) const;

  /// Throws unless `code` is one of SQLite's success codes.
  int check(int code) const;

  /// How many rows the last INSERT, UPDATE or DELETE changed, and the id of the last one inserted.
  std::size_t changes() const;
  std::int64_t inserted_id() const;

  sqlite3* handle() const { return handle_.get(); }
  const std::filesystem::path& file() const { return file_; }

 private:
  std::filesystem::path file_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
};

enum class Access : std::uint8_t { Read, Write };

/// One that writes takes the lock at once: a reader that upgrades later would fail instead of
/// waiting. One that reads sees one state of the file, and saves each statement its own locking.
/// Rolls back unless committed.
class Transaction {
 public:
  explicit Transaction(const Connection& connection, Access access = Access::Write);
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction();

  void commit();

 private:
  const Connection* connection_;
};

}  // namespace driftgate::db
