#pragma once

// How many calls a count is the mean of. Enough are needed to see a cost that comes seldom, such as
// a vector that grows or a buffer that is flushed.

#include <algorithm>

namespace driftgate::worker {

inline constexpr int kFewestCalls = 2;
inline constexpr double kCountingSeconds = 2;

/// What the calls so far have taken. Their number doubles until they are enough.
struct Spent {
  int calls = 0;
  double instructions = 0;  ///< With the reset steps.
  double seconds = 0;
  double cache = 0;  ///< The share that they have taken of the room that the code cache had left.
};

/// The result is the power of two nearest to 250 million instructions, and at least 16, as far as
/// that fits into two seconds. A `preferred` number is kept while it is within a factor of two of
/// that, so that a refresh of unchanged code changes no baseline.
inline bool are_enough(const Spent& spent, int most, int preferred) {
  constexpr double kHalfWayTo250Million = 177e6;
  constexpr int kUsualFewest = 16;
  const double full =
      std::max({spent.calls < kUsualFewest ? 0 : spent.instructions / kHalfWayTo250Million,
                2 * spent.seconds / kCountingSeconds, 4 * spent.cache});
  if (spent.calls == preferred) {
    return spent.calls >= most || full >= 0.5;
  }
  return spent.calls >= most || full >= (spent.calls < preferred ? 2 : 1);
}

}  // namespace driftgate::worker
