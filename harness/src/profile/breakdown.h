#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "core/measurement.h"

namespace driftgate::profile {

/// The `count` largest parts, and the sum of the rest as kOtherParts.
Breakdown largest_parts(const Breakdown& breakdown, std::size_t count);

struct PartChange {
  std::string name;
  double before = 0;
  double after = 0;
  /// The part was too small to be stored, so `before` is the most that it can have been.
  bool before_is_bound = false;

  double change() const { return after - before; }
};

/// The parts that certainly changed, largest change first. `before` may have been shortened by
/// `largest_parts`.
std::vector<PartChange> differences(const Breakdown& before, const Breakdown& after);

}  // namespace driftgate::profile
