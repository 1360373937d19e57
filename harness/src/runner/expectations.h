#pragma once

#include <span>
#include <string>
#include <vector>

#include "baseline/folder.h"
#include "baseline/metric_choice.h"
#include "baseline/project_file.h"
#include "core/machine_class.h"
#include "core/protocol.h"
#include "gate/rules.h"
#include "runner/settings.h"

namespace driftgate::runner {

/// What a test's figures are recorded with: the versions, and any pool size that its name lacks.
Toolchain toolchain_of(const protocol::Description& test);

/// What a run's selection of metrics, if it has one, does to a test's own choice.
enum class Selecting : std::uint8_t {
  Narrows,   ///< Only what both have is measured, as a gate and its baselines need.
  Replaces,  ///< For a look at figures, which may well be ones that are not gated.
};

/// The baseline folder and its `driftgate.json`, as they bear on tests on this machine.
class Expectations {
 public:
  explicit Expectations(const Settings& settings, Selecting selecting = Selecting::Narrows);

  /// One for each metric that applies to the test, and that it chooses and the run selects, with
  /// its machine class and its limits. Throws if the test's options or its choice make no sense.
  std::vector<gate::Expectation> outline(const protocol::Description& test) const;

  /// The same with the stored baselines, and with the counters that only those still have. Throws
  /// if a file cannot be used.
  std::vector<gate::Expectation> load(protocol::Description test) const;

  /// As `load`, but for the selected metrics that the test's choice leaves out.
  std::vector<gate::Expectation> load_unchosen(protocol::Description test) const;

  baseline::MetricChoice choice_of(const CaseSpec& spec) const;

  /// Whether the test chooses the whole family of counters by name, and the run selects it.
  bool asks_for_all_counters(const CaseSpec& spec) const;

  /// Throws if the test chooses nothing that any run could gate it on.
  void check_choice_is_gated(const protocol::Description& test) const;

  /// The class of the test's counts.
  std::string count_class(const protocol::Description& test) const;

  /// Whether a class of machine had any baseline when this object was made.
  bool knows(const std::string& machine) const;

  /// Whether this is a gated metric of a class that `knows` denies.
  bool is_first_of_its_class(const gate::Expectation& expected) const;

  const baseline::Folder& folder() const { return folder_; }
  const baseline::ProjectFile& project() const { return project_; }

 private:
  Platform platform_of(const protocol::Description& test) const;
  std::vector<const Metric*> applicable_metrics(const protocol::Description& test) const;
  /// For the selected metrics that the test chooses, or for those that it does not.
  std::vector<gate::Expectation> expect(const protocol::Description& test, bool chosen) const;
  std::vector<gate::Expectation> with_baselines(protocol::Description test, bool chosen) const;

  const Settings* settings_;
  Selecting selecting_;
  baseline::Folder folder_;
  baseline::ProjectFile project_;
  std::vector<std::string> machines_;
};

}  // namespace driftgate::runner
