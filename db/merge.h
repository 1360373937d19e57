#pragma once

#include <filesystem>
#include <span>

#include "db/store.h"

namespace driftgate::db {

struct Merged {
  std::size_t added = 0;  ///< Results.
  std::size_t known = 0;
};

/// Adds the runs, renames and commit order of other histories: all of them, or nothing.
Merged merge(const Store& store, std::span<const std::filesystem::path> sources);

}  // namespace driftgate::db
