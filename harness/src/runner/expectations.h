#pragma once

#include <span>
#include <string>
#include <vector>

#include "baseline/folder.h"
#include "baseline/project_file.h"
#include "core/machine_class.h"
#include "core/protocol.h"
#include "gate/rules.h"
#include "runner/settings.h"

namespace driftgate::runner {

/// What a test's figures are recorded with: the versions, and any pool size that its name lacks.
Toolchain toolchain_of(const protocol::Description& test);

/// The baseline folder and its `driftgate.json`, as they bear on tests on this machine.
class Expectations {
 public:
  explicit Expectations(const Settings& settings);

  /// One for each selected metric that applies to the test, with its machine class and its limits.
  std::vector<gate::Expectation> outline(const protocol::Description& test) const;

  /// The same with the stored baselines, and with the counters that only those still have. Throws
  /// if a file cannot be used.
  std::vector<gate::Expectation> load(protocol::Description test) const;

  /// The class of the test's counts.
  std::string count_class(const protocol::Description& test) const;

  /// Whether a class of machine had any baseline when this object was made.
  bool knows(const std::string& machine) const;

  const baseline::Folder& folder() const { return folder_; }
  const baseline::ProjectFile& project() const { return project_; }

 private:
  Platform platform_of(const protocol::Description& test) const;
  std::vector<const Metric*> metrics_of(const protocol::Description& test) const;

  const Settings* settings_;
  baseline::Folder folder_;
  baseline::ProjectFile project_;
  std::vector<std::string> machines_;
};

}  // namespace driftgate::runner
