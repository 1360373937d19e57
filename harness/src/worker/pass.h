#pragma once

#include <driftgate/bench.h>

#include <algorithm>
#include <chrono>
#include <functional>
#include <string_view>
#include <thread>
#include <vector>

#include "core/protocol.h"
#include "worker/backends.h"

namespace driftgate::worker {

using Readings = std::vector<protocol::Reading>;

/// A case after its setup, as a pass sees it.
struct Subject {
  detail::Loop body;
  detail::Loop empty;  ///< The same loop round nothing: the harness's own cost.
  Work reset = {};     ///< Empty if the case has no reset step.
  Work flush = {};     ///< Empty if the caches stay warm.
  Gpu* gpu = nullptr;  ///< Null for a CPU case.
  const Framework* framework = nullptr;
  /// Tells the judge that the case has not hung. Never allocates.
  Work alive = [] {};
  /// Whether to take another turn of a phase. In a pair this lets the other build run, and the
  /// phase goes on until both have had enough.
  std::function<bool(protocol::Phase, bool)> next_turn = [](protocol::Phase /*phase*/,
                                                            bool enough) { return !enough; };
  /// Answers the judge with this one reading and ends the process, without the case's teardown.
  std::function<void(const protocol::Reading&)> abandon = {};

  /// Whether the case holds so much memory that the caches may not.
  bool is_large = false;

  /// With a dataset, a call of `body` is a whole pass over it, and one of `sample` the next sample.
  std::size_t samples = 1;
  detail::Loop sample = {};
  Work between_samples = [] {};

  /// Whether something has to happen between any two calls.
  bool needs_preparing() const { return reset || flush; }

  /// Gets ready for one call.
  void prepare() const {
    if (reset) {
      reset();
      finish();
    }
    if (flush) {
      flush();
    }
  }

  /// Waits until the work that was started is done.
  void finish() const {
    if (gpu != nullptr) {
      gpu->synchronize();
    }
  }

  /// One whole, unmeasured call.
  void call() const {
    prepare();
    body(1);
    finish();
    alive();
  }

  /// Waits for some seconds, with signs of life.
  void sleep(double seconds) const {
    const auto end = std::chrono::steady_clock::now() + std::chrono::duration<double>(seconds);
    for (auto now = std::chrono::steady_clock::now(); now < end;
         now = std::chrono::steady_clock::now()) {
      std::this_thread::sleep_for(
          std::min<std::chrono::duration<double>>(end - now, std::chrono::milliseconds(200)));
      alive();
    }
  }
  /// Warms up and sleeps as `schedule` says, and runs `iteration` for each of its iterations.
  void follow(const protocol::Schedule& schedule, const Work& iteration) const {
    for (int done = 0; done < schedule.warm_up; ++done) {
      call();
    }
    for (int done = 0; done < schedule.iterations; ++done) {
      sleep(done == 0 ? schedule.sleep_before : schedule.sleep_between);
      iteration();
      alive();
    }
  }
  /// Caches and plans are built on a first or second use.
  void warm_up() const {
    call();
    call();
  }

  /// Cold and warm figures must never be compared, so the method says which.
  std::string method(const std::string& name) const { return flush ? name + ", cold" : name; }
};

inline bool wants(const protocol::RunPass& request, std::string_view metric) {
  return std::ranges::find(request.metrics, metric) != request.metrics.end();
}

inline protocol::Reading measured(std::string metric, double value, std::string method,
                                  int calls = 0) {
  protocol::Reading reading;
  reading.metric = std::move(metric);
  reading.value = value;
  reading.method = std::move(method);
  reading.calls = calls;
  return reading;
}

inline protocol::Reading unmeasured(std::string metric, protocol::ReadingStatus status,
                                    std::string note = "") {
  protocol::Reading reading;
  reading.metric = std::move(metric);
  reading.status = status;
  reading.note = std::move(note);
  return reading;
}

}  // namespace driftgate::worker
