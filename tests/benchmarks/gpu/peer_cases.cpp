// The kernels of nvbench_peer.cu, as driftgate cases.

#include <driftgate/driftgate.h>

#include <fstream>

#include "core/stopwatch.h"
#include "gpu/kernels.h"
#include "support/knob.h"

namespace driftgate::test {
namespace {

Options warm_and_cold() { return Options().device("cuda").caches({"warm", "cold"}); }

/// Appends the seconds that this process spent measuring, warm-up and capture included, to the
/// file that SECONDS_FILE names.
template <class Kernel>
void run_and_log(Bench& bench, const Kernel& kernel) {
  const Stopwatch measuring;
  bench.run([&, stream = bench.stream()] { kernel.launch(stream); });
  std::ofstream(text_knob("SECONDS_FILE"), std::ios::app) << measuring.seconds() << '\n';
}

DRIFTGATE_CASE("chain", warm_and_cold()) { run_and_log(bench, Chain()); }

DRIFTGATE_CASE("scale_4mib", warm_and_cold()) { run_and_log(bench, Scale(4U << 20U)); }

DRIFTGATE_CASE("scale_256mib", warm_and_cold()) { run_and_log(bench, Scale(256U << 20U)); }

}  // namespace
}  // namespace driftgate::test
