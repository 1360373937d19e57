#pragma once

#include <memory>

#include "db/store.h"
#include "db/stored_run.h"

namespace driftgate::db {

/// Adds runs in one transaction: all of them, or none unless `commit` is reached. Memory does not
/// grow with their number. The outcome does not depend on their order.
class Batch {
 public:
  explicit Batch(const Store& store);
  Batch(const Batch&) = delete;
  Batch& operator=(const Batch&) = delete;
  ~Batch();

  /// Returns how many of the run's results were new. A result is known by its run's uid, its metric
  /// and its machine, so a run may arrive twice, or a metric at a time. Throws if a known result
  /// differs, if a figure is not finite, if the time cannot be read, or if a record is not JSON.
  std::size_t add(const StoredRun& run);

  /// Adds the renames and the order of commits that another history has.
  void adopt(const Store& other);

  void commit();

 private:
  class Writer;
  std::unique_ptr<Writer> writer_;
};

}  // namespace driftgate::db
