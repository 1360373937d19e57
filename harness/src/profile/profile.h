#pragma once

#include <string>

#include "core/measurement.h"

namespace driftgate::profile {

/// Instructions by function.
struct Profile {
  Breakdown own;
  Breakdown called;  ///< Executed inside the calls that the function made.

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
