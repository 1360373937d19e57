#pragma once

#include <filesystem>
#include <functional>
#include <span>

#include "db/store.h"

namespace driftgate::db {

struct Merged {
  std::size_t added = 0;  ///< Results.
  std::size_t known = 0;
};

/// Opens a history that came from elsewhere. Throws, without a change to it, unless it is one.
Store open_source(const std::filesystem::path& file);

/// Adds the runs, renames and commit order of other histories: all of them, or nothing. The store's
/// own file is passed over. `after_run` may throw to give up.
Merged merge(
    const Store& store, std::span<const std::filesystem::path> sources,
    const std::function<void()>& after_run = [] {});

}  // namespace driftgate::db
