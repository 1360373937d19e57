#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <tuple>

#include "cli/selection.h"
#include "db/stored_run.h"

namespace driftgate::cli {

/// The last word on each series, among the runs of one code in several databases. The order in
/// which they are added makes no difference.
class NewestRuns {
 public:
  NewestRuns(std::string code, const Selector& selector)
      : code_(std::move(code)), selector_(&selector) {}

  /// Returns why the database has nothing of this code, or "". Throws if it cannot be read.
  std::string add(const std::filesystem::path& database);

  /// By name, each with only the metrics of which no later run has anything to say.
  std::vector<db::StoredRun> take();

 private:
  using Series = std::tuple<std::string, std::string, std::string>;  ///< Case, metric and machine.

  /// A run without metrics may be of any class, so it outdates the older ones of other databases
  /// too.
  void settle_bare_runs();

  std::string code_;
  const Selector* selector_;
  std::map<Series, std::shared_ptr<db::StoredRun>> newest_;
};

}  // namespace driftgate::cli
