#include "worker/count/thread_watch.h"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <thread>

namespace driftgate::worker {
namespace {

/// The kernel's number for a thread's CPU clock. pthread_getcpuclockid makes the same, but needs a
/// handle that only the thread's owner has.
clockid_t cpu_clock_of(pid_t thread) {
  return static_cast<clockid_t>((~static_cast<unsigned>(thread) << 3U) | 6U);
}

std::vector<clockid_t> other_threads() {
  std::vector<clockid_t> clocks;
  const auto name_of = [](const std::filesystem::path& task) {
    std::string name;
    std::getline(std::ifstream(task / "comm"), name);
    return name;
  };
  const std::string own_name = name_of("/proc/thread-self");
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
    const pid_t thread = std::stoi(task.path().filename());
    // A thread inherits the executable's name, which may start with "cuda" too.
    const std::string name = name_of(task.path());
    if (thread != ::gettid() && (name == own_name || !name.starts_with("cuda"))) {
      clocks.push_back(cpu_clock_of(thread));
    }
  }
  std::ranges::sort(clocks);
  return clocks;
}

}  // namespace

ThreadWatch::ThreadWatch() : clocks_(other_threads()) {}

std::int64_t ThreadWatch::cpu_nanoseconds() const {
  std::int64_t total = 0;
  for (const clockid_t clock : clocks_) {
    timespec time{};  // Stays zero for a thread that has ended, which is a change too.
    ::clock_gettime(clock, &time);
    total += (time.tv_sec * 1'000'000'000) + time.tv_nsec;
  }
  return total;
}

void ThreadWatch::begin(bool settle) {
  if (settle && !clocks_.empty() && !saw_work_) {
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  at_begin_ = cpu_nanoseconds();
}

void ThreadWatch::end() { saw_work_ = saw_work_ || cpu_nanoseconds() != at_begin_; }

bool ThreadWatch::has_new_thread() const {
  return !std::ranges::includes(clocks_, other_threads());
}

}  // namespace driftgate::worker
