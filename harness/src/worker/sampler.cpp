#include "worker/sampler.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <limits>

namespace driftgate::worker {
namespace {

constexpr double kBlockNs = 1e6;
constexpr double kWarmUpNs = 20e6;
constexpr double kSamplingNs = 100e6;
constexpr int kMinBlocks = 3;
constexpr double kMaxGrowth = 10;
constexpr double kMaxCalls = 1e9;

}  // namespace

double steady_nanoseconds() {
  static const auto origin = std::chrono::steady_clock::now();
  return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - origin)
      .count();
}

double fastest_block(const TimedBlock& block, const Clock& clock,
                     const std::function<void(double done)>& between_blocks) {
  // Blocks are sized by the wall clock, so that a slow reset step cannot stretch them.
  double calls = 1;
  double spent = 0;
  for (bool growing = true; spent < kWarmUpNs || growing;) {
    const double start = clock();
    block(static_cast<std::uint64_t>(calls));
    const double took = std::max(clock() - start, 1.0);
    const double next =
        std::clamp(std::ceil(calls * std::min(kBlockNs / took, kMaxGrowth)), 1.0, kMaxCalls);
    growing = next > 2 * calls;
    calls = next;
    spent += took;
    between_blocks(0);
  }

  double fastest = std::numeric_limits<double>::infinity();
  spent = 0;
  for (int blocks = 1; spent < kSamplingNs || blocks <= kMinBlocks; ++blocks) {
    const double start = clock();
    fastest = std::min(fastest, block(static_cast<std::uint64_t>(calls)) / calls);
    spent += std::max(clock() - start, 1.0);
    between_blocks(std::min(spent / kSamplingNs, static_cast<double>(blocks) / kMinBlocks));
  }
  return fastest;
}

}  // namespace driftgate::worker
