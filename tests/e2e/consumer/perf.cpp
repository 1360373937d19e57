#include <ATen/ops/randn.h>
#include <driftgate/driftgate.h>

#include "library.h"

DRIFTGATE_CASE("library/shift") {
  const auto x = at::randn({4, 4});
  bench.run([&] { return shift(x); });
}
