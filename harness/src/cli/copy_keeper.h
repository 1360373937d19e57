#pragma once

#include <map>

#include "baseline/update.h"
#include "runner/kept_copies.h"

namespace driftgate::cli {

/// Keeps a copy of each test whose time a refresh measures. The gate works without copies, so a
/// failure here is only a warning.
class CopyKeeper {
 public:
  explicit CopyKeeper(const runner::Settings& settings) : settings_(&settings), copies_(settings) {}

  /// Copies the test's files, just after it was measured.
  void keep(const runner::Target& target, const CaseSpec& spec, const CaseOutcome& outcome);

  /// Ties the copies to the baselines as they are now written, and prunes all others.
  void finish(std::span<const baseline::Change> changes);

 private:
  const runner::Settings* settings_;
  runner::KeptCopies copies_;
  std::map<std::string, Json> recipes_;  ///< By test.
};

}  // namespace driftgate::cli
