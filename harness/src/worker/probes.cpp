#include "worker/probes.h"

#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <limits>

#include "core/error.h"
#include "core/measurement.h"

namespace driftgate::worker {
namespace {

constexpr std::size_t kBufferBytes = std::size_t{8} << 20U;
constexpr int kRepeats = 3;

/// Independent multiply chains fill the core's execution units, so they feel a lower clock and a
/// busy sibling thread alike. The alignment keeps a relink from moving the loop.
[[gnu::noinline, gnu::aligned(64)]] void compute() {
  std::uint64_t a = 1;
  std::uint64_t b = 2;
  std::uint64_t c = 3;
  std::uint64_t d = 4;
  std::uint64_t e = 5;
  std::uint64_t f = 6;
  for (std::uint64_t i = 0; i < 100'000; ++i) {
    a = (a * 5) ^ i;
    b = (b * 9) ^ i;
    c = (c * 3) ^ i;
    d = (d * 5) ^ i;
    e = (e * 9) ^ i;
    f = (f * 3) ^ i;
    asm volatile("" : "+r"(a), "+r"(b), "+r"(c), "+r"(d), "+r"(e), "+r"(f));
  }
}

/// One load from each cache line of a buffer that outgrows the core's own caches.
[[gnu::noinline, gnu::aligned(64)]] void memory(const void* buffer) {
  const auto* bytes = static_cast<const volatile char*>(buffer);
  for (std::size_t at = 0; at < kBufferBytes; at += 64) {
    static_cast<void>(bytes[at]);
  }
}

void evict(const void* buffer) {
  for (std::size_t at = 0; at < kBufferBytes; at += 64) {
    [[maybe_unused]] const char* line = static_cast<const char*>(buffer) + at;
#if defined(__x86_64__)
    __builtin_ia32_clflush(line);
#elif defined(__aarch64__)
    asm volatile("dc civac, %0" : : "r"(line) : "memory");
#endif
  }
  std::atomic_thread_fence(std::memory_order_seq_cst);
}

}  // namespace

Probes::Probes(bool with_main_memory)
    : buffer_(::mmap(nullptr, kBufferBytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0)),
      fastest_{{kClockProbe, std::numeric_limits<double>::infinity()},
               {kMemoryProbe, std::numeric_limits<double>::infinity()}} {
  if (buffer_ == MAP_FAILED) {
    throw system_failure("cannot map the probe's buffer");
  }
  if (with_main_memory) {
    fastest_[kMainMemoryProbe] = std::numeric_limits<double>::infinity();
  }
}

Probes::~Probes() { ::munmap(buffer_, kBufferBytes); }

template <class Workload>
void Probes::time(const char* name, const Clock& clock, Workload workload) {
  double& fastest = fastest_.at(name);
  for (int repeat = 0; repeat < kRepeats; ++repeat) {
    const double start = clock();
    workload();
    fastest = std::min(fastest, clock() - start);
  }
}

void Probes::time_compute(const Clock& clock) { time(kClockProbe, clock, compute); }

void Probes::time_memory(const Clock& clock) {
  time(kMemoryProbe, clock, [&] { memory(buffer_); });
  if (const auto fastest = fastest_.find(kMainMemoryProbe); fastest != fastest_.end()) {
    evict(buffer_);
    const double start = clock();
    memory(buffer_);
    fastest->second = std::min(fastest->second, clock() - start);
  }
}

}  // namespace driftgate::worker
