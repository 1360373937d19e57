#pragma once

#include <map>
#include <string>
#include <vector>

#include "baseline/folder.h"
#include "core/outcome.h"

namespace driftgate::baseline {

enum class Action : std::uint8_t {
  Unchanged,
  Added,
  Replaced,
  Removed,  ///< The body no longer has the metric, or the test no longer chooses it.
  Refused,  ///< It moved, but another toolchain made the baseline.
};

/// What a refresh does with one metric of one test.
struct Change {
  std::string case_name;
  MetricOutcome metric;
  Action action = Action::Unchanged;
};

/// Changes to a baseline folder. They are collected first and written together, so a refresh that
/// is interrupted while it measures changes nothing.
class Update {
 public:
  struct Options {
    bool replace_toolchain = false;
    bool rewrite = false;  ///< Times are replaced even if they have not moved.
    std::string reason = {};
  };

  Update(Folder folder, Options options)
      : folder_(std::move(folder)), options_(std::move(options)) {}

  /// Takes the measurements of `outcome` that are new or have moved. A time that the gate has found
  /// to differ has moved, as a pair sees changes that stored numbers do not show.
  void adopt(const CaseOutcome& outcome);

  /// Returns the number of files written.
  std::size_t write() const;

  const std::vector<Change>& changes() const { return changes_; }

  /// Whether it adds the first `time` of a class, which ends the leniency for every other test
  /// there.
  bool starts_gating_time() const;

  bool refuses_any() const;

 private:
  struct Edit {
    Baseline file;
    std::vector<std::string> removed;
  };

  Action action_for(const MetricOutcome& metric, const Toolchain& toolchain) const;

  Folder folder_;
  Options options_;
  std::vector<std::string> machines_ = folder_.machines();  ///< Before anything is written.
  std::vector<Change> changes_;
  std::map<std::pair<std::string, std::string>, Edit> pending_;  ///< By machine and case.
};

}  // namespace driftgate::baseline
