#include "worker/engine/tasks.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <ctime>

#include "core/descriptor.h"
#include "worker/cpu_clock.h"

namespace driftgate::engine {
namespace {

/// The letter that `ps` shows, or X if there is no such thread.
char state_of(int thread) {
  std::array<char, 128> buffer{};
  const std::string_view line = read_task_file(thread, "stat", buffer);
  const std::size_t name_end = line.rfind(')');
  return name_end == std::string_view::npos || name_end + 2 >= line.size() ? 'X'
                                                                           : line[name_end + 2];
}

}  // namespace

std::string_view read_task_file(int thread, const char* name, std::span<char> buffer) {
  std::array<char, 64> path{};
  static_cast<void>(
      std::snprintf(path.data(), path.size(), "/proc/%d/task/%d/%s", thread, thread, name));
  const Descriptor file(::open(path.data(), O_RDONLY | O_CLOEXEC));
  const ssize_t size = ::read(file.get(), buffer.data(), buffer.size());
  return {buffer.data(), size < 0 ? 0 : static_cast<std::size_t>(size)};
}

bool is_busy(int thread) {
  const char state = state_of(thread);
  return state == 'R' || state == 'D';
}

bool has_ended(int thread) {
  const char state = state_of(thread);
  return state == 'X' || state == 'Z';
}

bool belongs_to_driver(int thread) {
  std::array<char, 32> name{};
  return worker::is_driver_thread(read_task_file(thread, "comm", name));
}

std::int64_t cpu_time_of_thread(int thread) {
  return worker::nanoseconds_on(worker::cpu_clock_of(thread));
}

std::int64_t cpu_time_of_process(int process) {
  clockid_t clock{};
  return ::clock_getcpuclockid(process, &clock) == 0 ? worker::nanoseconds_on(clock) : 0;
}

}  // namespace driftgate::engine
