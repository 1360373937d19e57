#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>

namespace driftgate {

/// What the judge is about to do for one test.
struct Activity {
  enum class Phase : std::uint8_t { Building, Setup, Timing, Counting, Inspecting };

  Phase phase = Phase::Setup;
  std::size_t process = 0;    ///< Within the phase, from 1. 0: the phase has no such steps.
  std::size_t processes = 0;  ///< As many as the phase needs if the figures stay as they are.
  /// Estimates, once a process of this test has ended.
  std::optional<double> process_seconds = {};
  std::optional<double> seconds_left = {};  ///< Of the test, with this process.
};

/// Is called only between processes, so that nothing it does can disturb a timing. May be empty.
using ActivityObserver = std::function<void(const Activity&)>;

inline void notify(const ActivityObserver& observer, const Activity& activity) {
  if (observer) {
    observer(activity);
  }
}

}  // namespace driftgate
