#include <driftgate/driftgate.h>

#include "bodies.h"

namespace {

template <int Threads>
driftgate::Options bodies_with() {
  std::vector<driftgate::AxisValue> names;
  for (const auto& [name, setup] : setups()) {
    if (threads_of(name) == Threads) {
      names.emplace_back(name);
    }
  }
  return driftgate::Options().threads(Threads).axis("body", names);
}

}  // namespace

DRIFTGATE_CASE("timing", bodies_with<1>()) { bench.run(body_of(bench.axis<std::string>("body"))); }

#ifdef THREADED
DRIFTGATE_CASE("timing", bodies_with<2>()) { bench.run(body_of(bench.axis<std::string>("body"))); }
#endif
