#include "worker/count/thread_watch.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <thread>

#include "core/descriptor.h"

namespace driftgate::worker {
namespace {

constexpr int kMaxNaps = 250;

/// The kernel's number for a thread's CPU clock. pthread_getcpuclockid makes the same, but needs a
/// handle that only the thread's owner has.
clockid_t cpu_clock_of(pid_t thread) {
  return static_cast<clockid_t>((~static_cast<unsigned>(thread) << 3U) | 6U);
}

/// Zero for a thread that has ended.
std::int64_t cpu_time_of(pid_t thread) {
  timespec time{};
  ::clock_gettime(cpu_clock_of(thread), &time);
  return (time.tv_sec * 1'000'000'000) + time.tv_nsec;
}

/// Whether it is running or waits for a core. Never allocates.
bool is_runnable(pid_t thread) {
  std::array<char, 128> text{};
  static_cast<void>(std::snprintf(text.data(), text.size(), "/proc/self/task/%d/stat", thread));
  const Descriptor stat(::open(text.data(), O_RDONLY | O_CLOEXEC));
  const ssize_t size = ::read(stat.get(), text.data(), text.size());
  const std::string_view line(text.data(), size < 0 ? 0 : static_cast<std::size_t>(size));
  return line.substr(line.rfind(')') + 1).starts_with(" R");
}

std::vector<pid_t> other_threads() {
  std::vector<pid_t> threads;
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
      threads.push_back(thread);
    }
  }
  std::ranges::sort(threads);
  return threads;
}

}  // namespace

std::map<pid_t, std::int64_t> cpu_time_by_thread() {
  std::map<pid_t, std::int64_t> times;
  for (const pid_t thread : other_threads()) {
    times[thread] = cpu_time_of(thread);
  }
  times[::gettid()] = cpu_time_of(::gettid());
  return times;
}

ThreadWatch::ThreadWatch() : threads_(other_threads()) {}

std::int64_t ThreadWatch::cpu_nanoseconds() const {
  std::int64_t total = 0;
  for (const pid_t thread : threads_) {
    total += cpu_time_of(thread);  // A thread that has ended is a change too.
  }
  return total;
}

void ThreadWatch::begin(bool settle) {
  // On a busy machine, a thread may wait long for the core on which to fall asleep.
  for (int naps = 0; settle && !threads_.empty() && !saw_work_ && naps < kMaxNaps; ++naps) {
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
    settle = std::ranges::any_of(threads_, is_runnable);
  }
  at_begin_ = cpu_nanoseconds();
}

void ThreadWatch::end() { saw_work_ = saw_work_ || cpu_nanoseconds() != at_begin_; }

bool ThreadWatch::has_new_thread() const {
  return !std::ranges::includes(threads_, other_threads());
}

}  // namespace driftgate::worker
