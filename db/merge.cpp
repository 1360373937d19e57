#include "db/merge.h"

#include <fmt/format.h>

#include "core/error.h"
#include "db/batch.h"
#include "db/runs.h"

namespace driftgate::db {

namespace fs = std::filesystem;

Store open_source(const fs::path& file) {
  if (!fs::is_regular_file(file)) {
    throw Error(
        fmt::format("{} {}", file.string(), fs::exists(file) ? "is not a file" : "does not exist"));
  }
  // SQLite would take an empty file for a new database, and hide a failed upload.
  if (fs::is_empty(file)) {
    throw Error(file.string() + " is empty, and so not a history");
  }
  if (file.extension() == ".json" || file.extension() == ".jsonl") {
    throw Error(file.string() + " is no history; `driftgate import` reads JSON");
  }
  return Store::open_existing(file);
}

Merged merge(const Store& store, std::span<const fs::path> sources,
             const std::function<void()>& after_run) {
  Merged merged;
  Batch batch(store);
  for (const fs::path& file : sources) {
    if (fs::exists(file) && fs::equivalent(file, store.connection().file())) {
      continue;
    }
    const Store source = open_source(file);
    const Transaction snapshot(source.connection(), Access::Read);
    batch.adopt(source);
    for_each_run(source, {}, [&](const StoredRun& run) {
      try {
        const std::size_t added = batch.add(run);
        merged.added += added;
        merged.known += run.metrics.size() - added;
      } catch (const Error& error) {
        throw Error(fmt::format("cannot merge {}: {}", file.string(), error.what()));
      }
      after_run();
    });
  }
  batch.commit();
  return merged;
}

}  // namespace driftgate::db
