#include "worker/cpu_caches.h"

#include <driftgate/keep.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

namespace driftgate::worker {
namespace {

constexpr std::size_t kLineBytes = 64;
constexpr std::size_t kAssumedKiB = std::size_t{64} << 10U;

}  // namespace

std::size_t private_bytes() {
  std::size_t all = 0;
  std::size_t resident = 0;
  std::size_t of_files = 0;
  std::ifstream("/proc/self/statm") >> all >> resident >> of_files;
  return (resident - of_files) * static_cast<std::size_t>(::getpagesize());
}

std::size_t largest_cache_bytes() {
  std::size_t largest = 0;
  for (int level = 0;; ++level) {
    std::ifstream file("/sys/devices/system/cpu/cpu0/cache/index" + std::to_string(level) +
                       "/size");
    std::size_t kibibytes = 0;
    if (!(file >> kibibytes)) {
      return (largest == 0 ? kAssumedKiB : largest) << 10U;
    }
    largest = std::max(largest, kibibytes);
  }
}

Work cpu_cache_flush() {
  return [buffer = std::make_shared<std::vector<char>>(2 * largest_cache_bytes())] {
    for (std::size_t at = 0; at < buffer->size(); at += kLineBytes) {
      ++(*buffer)[at];
    }
    keep(buffer->front());
  };
}

}  // namespace driftgate::worker
