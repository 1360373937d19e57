#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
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

  /// The warm-up is cut into stretches that double in length. It ends when one is about as fast as
  /// the last, or turns the trend round, or after a second.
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
  std::optional<double> fastest_before_;
  double last_step_ = 0;

  double sampled_ = 0;
  int blocks_ = 0;
  double at_last_gain_ = std::numeric_limits<double>::infinity();
  double gained_until_ = 0;
};

}  // namespace driftgate::worker
