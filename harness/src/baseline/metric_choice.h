#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "baseline/project_file.h"
#include "core/case_spec.h"

namespace driftgate::baseline {

/// The metrics that one test has, whatever a run selects of them.
class MetricChoice {
 public:
  /// Every metric.
  MetricChoice() = default;

  /// The strongest entry of `driftgate.json` that has "metrics" decides, or else the case's
  /// options. What the case asks for with `expect_counter` or `gpu_metrics` is always included.
  /// Throws if its options have a name that is unknown.
  MetricChoice(const CaseSpec& spec, const ProjectFile& project);

  bool includes(std::string_view metric) const;

  /// Metrics and families. Empty if nothing was chosen, which includes every metric.
  const std::vector<std::string>& names() const { return names_; }

  /// Who chose what, as a clause: "the case chooses only time, gpu.*".
  std::string text() const;

 private:
  std::vector<std::string> names_;
  std::string chooser_;
};

}  // namespace driftgate::baseline
