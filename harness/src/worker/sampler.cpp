#include "worker/sampler.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <limits>

namespace driftgate::worker {
namespace {

constexpr double kBlockNs = 1e6;
constexpr double kLongBlockNs = 20e6;
constexpr double kFirstStretchNs = 10e6;
constexpr double kSettled = 0.03;
/// Sampling goes on while its second half has had a gain of this much: a slow ramp can pass for
/// settled at first.
constexpr double kStillGaining = 0.08;
constexpr double kMaxWarmUpNs = 1e9;
constexpr double kSamplingNs = 100e6;
/// A slow body gets this many blocks, as far as they fit into the longest sampling.
constexpr double kMinBlocks = 4;
constexpr double kMaxSamplingNs = 1e9;
constexpr double kMaxGrowth = 10;
constexpr double kMaxCalls = 1e9;

}  // namespace

double steady_nanoseconds() {
  static const auto origin = std::chrono::steady_clock::now();
  return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - origin)
      .count();
}

Sampler::Block Sampler::run() {
  const double start = (*clock_)();
  const double per_call = block_(static_cast<std::uint64_t>(calls_)) / calls_;
  return {per_call, std::max((*clock_)() - start, 1.0)};
}

void Sampler::warm_up() {
  // Blocks are sized by the wall clock, so that a slow reset step cannot stretch them.
  const Block block = run();
  const double before = calls_;
  calls_ = std::clamp(std::ceil(calls_ * std::min(kBlockNs / block.elapsed, kMaxGrowth)), 1.0,
                      kMaxCalls);
  warmed_ += block.elapsed;
  if (calls_ > 2 * before) {
    return;
  }
  fastest_ = std::min(fastest_, block.per_call);
  if (warmed_ >= std::max(stretch_end_, kFirstStretchNs)) {
    const double step = fastest_before_ ? fastest_ - *fastest_before_ : 0;
    const bool settled =
        fastest_before_ && (std::abs(step) <= kSettled * fastest_ || step * last_step_ < 0);
    is_warm_ = is_warm_ || settled || warmed_ >= kMaxWarmUpNs;
    last_step_ = step;
    fastest_before_ = std::exchange(fastest_, std::numeric_limits<double>::infinity());
    stretch_end_ = 2 * warmed_;
  }
}

double Sampler::take_turn(const std::function<void()>& after_block) {
  double fastest = std::numeric_limits<double>::infinity();
  for (int i = 0; i < 2; ++i) {
    const Block block = run();
    fastest = std::min(fastest, block.per_call);
    sampled_ += block.elapsed;
    ++blocks_;
    if (block.per_call < (1 - kStillGaining) * at_last_gain_) {
      at_last_gain_ = block.per_call;
      gained_until_ = sampled_;
    }
    after_block();
    if (block.elapsed >= kLongBlockNs) {
      break;
    }
  }
  return fastest;
}

double Sampler::done() const {
  const double usual =
      std::min(sampled_ / std::max(kSamplingNs, 2 * gained_until_), blocks_ / kMinBlocks);
  return std::min(std::max(usual, sampled_ / kMaxSamplingNs), 1.0);
}

}  // namespace driftgate::worker
