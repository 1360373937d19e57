#pragma once

#include <string>
#include <vector>

#include "baseline/folder.h"
#include "core/machine_class.h"
#include "core/protocol.h"
#include "gate/rules.h"
#include "runner/settings.h"

namespace driftgate::runner {

/// The baseline folder and its `driftgate.json`, as they bear on tests on this machine.
class Expectations {
 public:
  explicit Expectations(const Settings& settings);

  /// One for each selected metric that applies to the test, with its machine class and its limits.
  std::vector<gate::Expectation> outline(const protocol::Description& test) const;

  /// Adds the stored baselines to an outline. Throws if a file cannot be used.
  void load(const std::string& case_name, std::vector<gate::Expectation>& outline) const;

  /// Whether a class of machine had any baseline when this object was made.
  bool knows(const std::string& machine) const;

  const baseline::Folder& folder() const { return folder_; }
  const gate::ProjectLimits& limits() const { return limits_; }

 private:
  const Settings* settings_;
  baseline::Folder folder_;
  gate::ProjectLimits limits_;
  std::vector<std::string> machines_;
};

}  // namespace driftgate::runner
