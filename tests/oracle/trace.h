#pragma once

#include <array>
#include <cstdint>

#include "worker/engine/engine.h"

namespace driftgate::test {

using engine::Address;

struct Range {
  Address begin = 0;
  Address end = 0;

  bool contains(Address address) const { return begin <= address && address < end; }
};

/// How often each instruction was executed. A signal handler can fill it in, in shared memory.
struct Trace {
  /// Stands for all that the shim has charged.
  static constexpr Address kCharges = 1;

  struct Site {
    Address address;
    std::int64_t executions;
  };

  void add(Address address, std::int64_t executions) {
    address = rewritten.contains(address) ? rewritten.begin : address;
    std::uint32_t at = address % places.size();
    while (places[at] != 0 && sites[places[at] - 1].address != address) {
      at = (at + 1) % places.size();
    }
    places[at] = places[at] == 0 ? ++site_count : places[at];
    Site& site = sites.at(places[at] - 1);
    site = {address, site.executions + executions};
  }

  /// Code that changes has no one set of addresses, so it counts as its first.
  Range rewritten;
  bool has_finished;
  std::array<char, 200> lost;
  std::int64_t total;
  std::uint32_t site_count;
  std::array<Site, 1U << 19U> sites;
  std::array<std::uint32_t, 1'000'003> places;  ///< A hash table of positions in `sites`, from 1.
};

/// A way to fill in a trace, once in a process. Neither `open` nor `close` counts itself, so the
/// code that calls them has the same count by every method.
struct Method {
  void (*prepare)(Trace&);
  void (*open)(engine::Scope);
  void (*close)(std::int64_t weight);
  void (*finish)(Trace&);
};

}  // namespace driftgate::test
