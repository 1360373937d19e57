#pragma once

#include <map>
#include <string>
#include <vector>

#include "db/store.h"
#include "db/timestamp.h"

namespace driftgate::db {

/// Gives tests' runs new names, all at once or not at all; the names are exact. It also holds for
/// runs that were recorded before now and are merged or imported later, so an old name is free for
/// a new test. Returns the number of runs that moved.
std::size_t rename_cases(const Store& store, const std::map<std::string, std::string>& new_names);

/// The renames that a history has had.
class Renames {
 public:
  explicit Renames(const Connection& connection);

  /// Stores a rename, unless it is there already. Needs a transaction, and `apply` after it.
  static bool add(const Connection& connection, Moment moment, std::string_view old_name,
                  std::string_view new_name);

  /// Today's name of a test that was recorded as `name` at `recorded`.
  std::string current(std::string name, Moment recorded) const;

  /// Moves every run whose name is not today's, and returns how many. Needs a transaction.
  std::size_t apply(const Connection& connection) const;

 private:
  struct Rename {
    Moment moment;
    std::string new_name;
  };
  std::map<std::string, std::vector<Rename>> by_old_name_;  ///< Each oldest first.
};

}  // namespace driftgate::db
