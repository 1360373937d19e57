#include "worker/cuda/clock_probe.h"

#include "gpu/device.h"

namespace driftgate::test {
namespace {

TEST_CASE("the clock probe's PTX assembles for every generation since Turing") {
  const Shell shell;
  write_file(shell.path("probe.ptx"), worker::kClockProbePtx);
  for (const int generation : {75, 80, 90, 100, 120}) {
    const Ran ran = shell.run(fmt::format("{} --verbose --warning-as-error -arch sm_{} probe.ptx",
                                          shell_quote(PTXAS), generation));
    CHECK(ran.exit == 0);
    CHECK_THAT(ran.output, has("entry function 'driftgate_clock_probe'"));
  }
}

TEST_CASE("the clock probe reads a clock that the GPU can have", "[alone]") {
  const OnDevice project("");
  int peak_kilohertz = 0;
  REQUIRE(cudaDeviceGetAttribute(&peak_kilohertz, cudaDevAttrClockRate, 0) == cudaSuccess);
  const double hertz = worker::open_plain_gpu()->clock_hz();
  CHECK(hertz > 100e6);
  CHECK(hertz < 1.5e3 * peak_kilohertz);  // Some cards boost past their rating.
}

}  // namespace
}  // namespace driftgate::test
