#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <tuple>

#include "db/sqlite.h"
#include "db/stored_run.h"
#include "db/timestamp.h"

namespace driftgate::db {

/// The ids of the rows that many runs share, each added if it is missing. Needs a transaction.
class SharedRows {
 public:
  explicit SharedRows(const Connection& connection);

  /// Also notes that the commit had a run at `moment`.
  std::int64_t checkout(const Revision& revision, Moment moment);

  std::int64_t toolchain(const Toolchain& toolchain);
  std::int64_t series(const std::string& case_name, const StoredMetric& metric);

  /// Nothing for "". Throws if it is not a JSON object.
  std::optional<std::int64_t> record(const std::string& json);

  struct Records {
    std::optional<std::int64_t> now;
    std::optional<std::int64_t> baseline;

    auto operator<=>(const Records&) const = default;
  };
  std::int64_t setup(std::int64_t toolchain_id, const StoredMetric& metric, const Records& records);

 private:
  /// A table whose rows are told apart by some columns.
  class Table {
   public:
    Table(const Connection& connection, const char* name, std::initializer_list<const char*> key);

    template <class... Values>
    std::int64_t id(const Values&... values) {
      const std::int64_t known = find_.with(values...).run();
      return known != 0 ? known : add_.with(values...).run();
    }

   private:
    Statement find_;
    Statement add_;
  };

  Statement add_commit_;
  Table checkouts_;
  Table records_;
  Table series_;
  Table setups_;

  // Recent answers, which spare most look-ups and the parsing of records.
  struct SeenCheckout {
    std::int64_t id = 0;
    Moment earliest = 0;
  };
  using Name = std::optional<std::string>;
  std::map<std::tuple<Name, Name, bool>, SeenCheckout> seen_checkouts_;
  std::map<Toolchain, std::int64_t> seen_toolchains_;
  std::map<std::int64_t, bool> seen_records_;
  std::map<std::pair<std::int64_t, Records>, std::int64_t> seen_setups_;
};

}  // namespace driftgate::db
