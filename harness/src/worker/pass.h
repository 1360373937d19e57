#pragma once

#include <driftgate/bench.h>

#include <algorithm>
#include <functional>
#include <string_view>
#include <vector>

#include "core/protocol.h"
#include "worker/backends.h"

namespace driftgate::worker {

/// A case after its setup, as a pass sees it.
struct Subject {
  detail::Loop body;
  detail::Loop empty;           ///< The same loop round nothing: the harness's own cost.
  std::function<void()> reset;  ///< Empty if the case has no reset step.
  Gpu* gpu = nullptr;           ///< Null for a CPU case.
  std::function<void()> alive;  ///< Tells the judge that the case has not hung. Never allocates.

  /// Gets ready for one call.
  void prepare() const {
    if (reset) {
      reset();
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
};

using Readings = std::vector<protocol::Reading>;

inline bool wants(const protocol::RunPass& request, std::string_view metric) {
  return std::ranges::find(request.metrics, metric) != request.metrics.end();
}

}  // namespace driftgate::worker
