#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <utility>

namespace driftgate::worker {

/// Nanoseconds since some fixed moment.
using Clock = std::function<double()>;

double steady_nanoseconds();

/// Makes `calls` calls and returns the nanoseconds of them that count.
using TimedBlock = std::function<double(std::uint64_t calls)>;

/// Times a body in blocks of about a millisecond, or of one call if that is longer.
class Sampler {
 public:
  Sampler(TimedBlock block, const Clock& clock) : block_(std::move(block)), clock_(&clock) {}

  /// Runs a block, and sizes the next by it.
  void warm_up();

  /// The times have settled: the last half of the warm-up was no faster and no slower than the
  /// quarter before it. Or the warm-up has taken over a second.
  bool is_warm() const { return is_warm_; }

  /// Nanoseconds per call in the faster of two blocks. In a pair, the first of them finds the
  /// caches as the other build has left them. A long block is taken alone.
  double take_turn(const std::function<void()>& after_block);

  /// The fraction of the sampling that is done.
  double done() const;

 private:
  struct Block {
    double per_call;
    double elapsed;  ///< With the reset steps.
  };
  Block run();

  TimedBlock block_;
  const Clock* clock_;
  double calls_ = 1;

  bool is_warm_ = false;
  double warmed_ = 0;
  double stretch_end_ = 0;
  double fastest_ = std::numeric_limits<double>::infinity();  ///< In this stretch.
  double fastest_before_ = 0;

  double sampled_ = 0;
  int blocks_ = 0;
};

}  // namespace driftgate::worker
