#pragma once

#include <map>
#include <span>
#include <string>

#include "gate/rules.h"
#include "runner/launcher.h"

namespace driftgate::runner {

/// Gathers one test's evidence, a fresh process at a time.
class Collector {
 public:
  Collector(Launcher& launcher, CaseSpec spec) : launcher_(&launcher), spec_(std::move(spec)) {}

  /// Counts this metric the way that its baseline was counted, where that is still possible.
  void follow(const gate::Expectation& expected);

  /// Adds a sample to each of `metrics`, which are all times or all counts. Throws if the case
  /// fails.
  void sample(std::span<const Metric* const> metrics);

  const gate::Evidence& evidence(const Metric& metric) {
    return evidence_[std::string(metric.name)];
  }

  /// "bytes", "items" or "flops" for each call.
  const std::map<std::string, double>& work() const { return work_; }

 private:
  void sample_times(std::vector<std::string> metrics);
  void sample_counts(std::vector<std::string> metrics);
  /// Returns whether the metrics other than `instructions` got their samples.
  bool step(const std::vector<std::string>& metrics);
  void give_up_stepping(const std::string& reason);
  void count_with_callgrind();
  protocol::RunPass count_pass(std::vector<std::string> metrics, protocol::CountMethod) const;
  void add(const protocol::Reading& reading);

  Launcher* launcher_;
  CaseSpec spec_;
  std::map<std::string, gate::Evidence> evidence_;
  std::map<std::string, double> work_;

  protocol::CountMethod method_ = default_method();
  bool follows_baseline_ = false;
  int instruction_calls_ = 0;
  int allocation_calls_ = 0;
  std::uint64_t trap_budget_ = 0;

  static protocol::CountMethod default_method();
};

}  // namespace driftgate::runner
