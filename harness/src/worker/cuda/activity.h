#pragma once

#include <cupti_activity.h>

#include "worker/backends.h"

namespace driftgate::worker {

/// Turns CUPTI's records, which come in any order, into an Activity.
class ActivityReader {
 public:
  void read(const CUpti_Activity& record);
  Activity finish() const;

 private:
  struct Wait {
    std::uint32_t thread;
    std::uint64_t start;
    std::uint64_t end;
  };

  std::multimap<std::uint64_t, Launch> launches_;  ///< By start.
  std::vector<Wait> waits_;
  std::uint64_t copied_bytes_ = 0;
};

/// What `work` makes the device do. The first call turns tracing on for the rest of the process:
/// some CUPTI releases can deadlock when it is turned off.
Activity trace_activity(const Work& work);

}  // namespace driftgate::worker
