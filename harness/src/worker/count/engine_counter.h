#pragma once

#include "worker/engine/engine.h"
#include "worker/pass.h"

namespace driftgate::worker {

/// Counts instructions and system calls with the shim's engine. A process can have one.
class EngineCounter {
 public:
  /// Call this once, before the case can start a process.
  static void follow_children();

  /// From here on the process runs under the engine. With `explain`, readings have their sites.
  EngineCounter(const Subject& subject, bool explain);

  /// Waits for work that is still going on, on other threads and in child processes.
  void settle() const { engine_->settle(); }

  /// Makes and counts `calls` calls, one straight after another. Never allocates.
  void count(int calls) const;

  /// Takes off what the harness has added to `times` such counts.
  void subtract_overhead(int calls, int times) const;

  /// Forgets what has been counted.
  void clear() const { engine_->clear(); }

  const engine::Totals& totals() const { return engine_->totals(); }

  // What has been counted, for one of `calls` calls.
  protocol::Reading instructions(const std::string& metric, int calls) const;
  protocol::Reading system_calls(int calls) const;

  /// Adds to a reading of `instructions` where they were executed.
  void add_sites(protocol::Reading& reading, bool with_calls) const;

  /// Runs `work` at full speed, uncounted.
  void run_natively(const Work& work) const;

 private:
  protocol::Reading reading_of(const std::string& metric, std::int64_t total, int calls) const;

  const Subject* subject_;
  const engine::Interface* engine_;
};

}  // namespace driftgate::worker
