#pragma once

#include <map>
#include <string>
#include <utility>

#include "core/measurement.h"

namespace driftgate::profile {

struct CallCost {
  double times = 0;
  double instructions = 0;  ///< Executed inside those calls.
};

/// Instructions by function.
struct Profile {
  Breakdown own;
  Breakdown called;  ///< Executed inside the calls that the function made.
  /// By caller and callee. A profile that is read from Callgrind's dump has none.
  std::map<std::pair<std::string, std::string>, CallCost> calls;

  void add(const std::string& function, double own_count, double called_count) {
    own[function] += own_count;
    called[function] += called_count;
  }

  void add(const Profile& other, double weight) {
    for (const auto& [function, count] : other.own) {
      add(function, weight * count, weight * other.called.at(function));
    }
  }
};

}  // namespace driftgate::profile
