#pragma once

#include <functional>
#include <string>

#include "core/activity.h"
#include "core/outcome.h"
#include "runner/expectations.h"
#include "runner/launcher.h"
#include "runner/machine_lock.h"

namespace driftgate::runner {

enum class Purpose : std::uint8_t {
  Gate,               ///< Measure until there is a verdict.
  Refresh,            ///< Measure enough for a baseline.
  RefreshNewMachine,  ///< The same, but only for classes of machine that have no baselines.
};

/// Runs the tests of one executable. Whatever goes wrong with a test becomes its `error` verdict.
class CaseRunner {
 public:
  CaseRunner(const Target& target, const Settings& settings, const Expectations& expectations,
             MachineLock& lock, ActivityObserver observer = {})
      : launcher_(target, settings),
        settings_(&settings),
        expectations_(&expectations),
        lock_(&lock),
        observer_(std::move(observer)) {}

  /// Returns with the machine lock shared, which covers storing and printing the outcome.
  CaseOutcome run(const std::string& case_name, Purpose purpose);

  /// What the last test had loaded before its setup.
  const std::vector<std::string>& libraries() const { return libraries_; }

 private:
  /// Concludes a test that cannot be measured here. Returns whether this is one.
  bool skips(const protocol::Description& test, Purpose purpose,
             const std::vector<gate::Expectation>& expected, CaseOutcome& outcome);
  void measure(protocol::Description test, Purpose purpose,
               std::vector<gate::Expectation>& expected, CaseOutcome& outcome);

  /// Turns what the metrics come to into the test's verdict. A refresh also drops the baselines of
  /// the metrics that the test no longer chooses.
  void conclude(const protocol::Description& test, Purpose purpose,
                const std::vector<gate::Expectation>& expected, CaseOutcome& outcome) const;

  /// The two sides of a pair share a cache, so their times cannot become baselines. This gives each
  /// that `baseline accept` would want processes of its own, and keeps the pair's verdict.
  void time_alone(const CaseSpec& spec, const std::vector<gate::Expectation>& expected,
                  CaseOutcome& outcome);

  Launcher launcher_;
  const Settings* settings_;
  const Expectations* expectations_;
  MachineLock* lock_;
  ActivityObserver observer_;
  std::vector<std::string> libraries_;
};

}  // namespace driftgate::runner
