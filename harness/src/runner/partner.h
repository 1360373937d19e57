#pragma once

#include <algorithm>
#include <filesystem>
#include <set>
#include <string>

#include "gate/rules.h"
#include "runner/manifest.h"

namespace driftgate::runner {

/// Another build of a test, to time it against.
struct Partner {
  Target target;
  gate::Pairing pairing;
  std::set<std::string> metrics{"time", "gpu.time"};  ///< The times that it is a partner for.
  /// It must load no library of the build under test, other than these and those in `home`.
  std::set<std::filesystem::path> may_share;
  std::filesystem::path home;
  std::set<std::string>
      known_names;      ///< The same goes for a library of one of these names, anywhere.
  std::string problem;  ///< Why it cannot be used.
};

/// A library, and the one that a partner is to load in its place.
struct Substitute {
  std::filesystem::path library;
  std::filesystem::path instead;
};

/// What to preload, so that an executable gets the substitutes whatever its RPATH says. The
/// libraries before them are preloaded too, which keeps the order in which symbols are looked up.
inline std::vector<std::filesystem::path> preload_for(std::vector<Substitute> in_load_order) {
  while (!in_load_order.empty() && in_load_order.back().library == in_load_order.back().instead) {
    in_load_order.pop_back();
  }
  std::vector<std::filesystem::path> preload(in_load_order.size());
  std::ranges::transform(in_load_order, preload.begin(), &Substitute::instead);
  return preload;
}

}  // namespace driftgate::runner
