#pragma once

#include <filesystem>
#include <string_view>

#include "core/outcome.h"
#include "core/revision.h"
#include "db/sqlite.h"

namespace driftgate::db {

/// The history. It uses SQLite's rollback journal, so between writes the one file is all of it.
/// Opening migrates an older file, and refuses a newer or a foreign one untouched.
class Store {
 public:
  /// Creates the file and its folder if need be.
  static Store open_or_create(const std::filesystem::path& file);
  static Store open_existing(const std::filesystem::path& file);

  /// Stores a run that has just ended, whole or not at all. `purpose` is "gate", "refresh" or
  /// "accept". A `Batch` stores many.
  void add(const CaseOutcome& outcome, std::string_view purpose, const Revision& revision) const;

  const Connection& connection() const { return connection_; }

 private:
  Store(const std::filesystem::path& file, bool create);

  Connection connection_;
};

}  // namespace driftgate::db
