// The cases that `driftgate doctor` measures, to find out what works on this machine.

#include <driftgate/driftgate.h>

#include <memory>

namespace {

std::unique_ptr<int> count_to(int limit) {
  for (int i = 0; i < limit; ++i) {
    driftgate::keep(i);
  }
  return std::make_unique<int>(limit);
}

}  // namespace

DRIFTGATE_CASE("loop") {
  bench.run([] { return count_to(5'000); });
}
