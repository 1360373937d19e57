#pragma once

// What the kernel says of threads and processes. This uses the C library, so it is not for the
// dispatcher.

#include <dirent.h>

#include <array>
#include <charconv>
#include <cstdint>
#include <span>
#include <string_view>

namespace driftgate::engine {

/// Whether it runs, waits for a core, or waits for a disk.
bool is_busy(int thread);
bool has_ended(int thread);

/// Whether the CUDA driver has given a thread of this process one of its names.
bool belongs_to_driver(int thread);

/// Nanoseconds, for a thread of this process or for a whole other one. 0 once it has gone.
std::int64_t cpu_time_of_thread(int thread);
std::int64_t cpu_time_of_process(int process);

/// Reads "/proc/<thread>/task/<thread>/<name>" as far as it fits.
std::string_view read_task_file(int thread, const char* name, std::span<char> buffer);

/// Calls `visit` with the id of each thread of this process.
template <class Visit>
void for_each_thread(Visit visit) {
  if (DIR* folder = ::opendir("/proc/self/task")) {
    while (const dirent* entry = ::readdir(folder)) {
      const std::string_view name = entry->d_name;
      if (int id = 0; std::from_chars(name.begin(), name.end(), id).ec == std::errc{}) {
        visit(id);
      }
    }
    ::closedir(folder);
  }
}

/// Calls `visit` with the id of each child of this process.
template <class Visit>
void for_each_child(Visit visit) {
  for_each_thread([&](int thread) {
    std::array<char, 4096> buffer{};
    const std::string_view list = read_task_file(thread, "children", buffer);
    for (const char* next = list.begin(); next < list.end(); ++next) {
      int id = 0;
      next = std::from_chars(next, list.end(), id).ptr;
      visit(id);
    }
  });
}

}  // namespace driftgate::engine
