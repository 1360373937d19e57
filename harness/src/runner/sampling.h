#pragma once

#include <memory>
#include <vector>

#include "runner/collector.h"
#include "runner/forecast.h"
#include "runner/machine_lock.h"

namespace driftgate::runner {

/// Decides which metrics of one test get another process, and takes the lock that they need.
class Sampling {
 public:
  Sampling(Launcher& launcher, const CaseSpec& spec, MachineLock& lock, bool refreshing,
           TimingPlan plan, ActivityObserver observer = {});

  /// Starts with these metrics, or goes on with more of them.
  void expect(std::vector<gate::Expectation> expected);

  /// Samples until there is a verdict, or for a refresh, a baseline. A clear pass takes one
  /// process, and only a suspect pays for more.
  void run();

  /// Samples until each time has so many processes, whatever they show, and each count has one.
  void gather(std::size_t processes);

  /// Runs one counting process, whatever is expected. Each reports every counter that is loaded
  /// when the setup ends.
  void look_for_counters();

  std::vector<MetricOutcome> outcomes();

  const EvidenceBook& book() const { return book_; }

 private:
  void recheck_alone();
  void retake_noisy_sessions(const WantsMore& incomplete);
  void repeat(const WantsMore& wants_more);
  std::vector<std::string> wanted(bool in_timing_process, const WantsMore& wants_more);
  void announce(bool in_timing_process, const WantsMore& wants_more);
  void sample(bool in_timing_process, const std::vector<std::string>& metrics);

  /// Takes the last process's `time` back if the machine was busy and the figure matters.
  void retake_if_disturbed(const gate::Evidence& before, double seconds);

  EvidenceBook book_;
  std::unique_ptr<Collector> times_;
  std::unique_ptr<Collector> counts_;
  MachineLock* lock_;
  bool refreshing_;
  std::vector<gate::Expectation> expected_;
  PhaseLoad timing_;
  PhaseLoad counting_;
  ActivityObserver observer_;
  Launcher* launcher_;
  CaseSpec spec_;
  bool retakes_;
  int discarded_in_a_row_ = 0;
  double discarded_seconds_ = 0;
};

}  // namespace driftgate::runner
