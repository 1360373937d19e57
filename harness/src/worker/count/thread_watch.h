#pragma once

#include <sys/types.h>

#include <cstdint>
#include <map>
#include <vector>

namespace driftgate::worker {

/// The nanoseconds for which each of the process's threads has run, but for the CUDA driver's.
std::map<pid_t, std::int64_t> cpu_time_by_thread();

/// Notices CPU time on the process's other threads, whose work stepping would lose. The CUDA
/// driver's own threads do not count.
class ThreadWatch {
 public:
  /// Watches the threads that exist now.
  ThreadWatch();

  /// These two go round a call, and never allocate. With `settle`, a pool that has just worked is
  /// first given time to fall asleep.
  void begin(bool settle);
  void end();

  bool saw_work() const { return saw_work_; }

  /// Whether a thread has appeared since this object was made.
  bool has_new_thread() const;

 private:
  std::int64_t cpu_nanoseconds() const;

  std::vector<pid_t> threads_;
  std::int64_t at_begin_ = 0;
  bool saw_work_ = false;
};

}  // namespace driftgate::worker
