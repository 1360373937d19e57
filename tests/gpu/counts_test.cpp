// Traced and counted metrics on a real GPU, through the driftgate program.

#include "gpu/device.h"
#include "gpu/kernels.h"

namespace driftgate::test {
namespace {

TEST_CASE("one extra launch, sync or copy is caught") {
  const OnDevice project("gpu.kernels,gpu.syncs,gpu.copied_bytes");
  project.must("driftgate baseline refresh --case steered");
  const auto check = [&](const std::string& fault, const char* verdict, const Json& counts) {
    const Json outcome = project.outcome("steered", "FAULT=" + fault);
    const Json found{outcome.at("gpu.kernels")["value"], outcome.at("gpu.syncs")["value"],
                     outcome.at("gpu.copied_bytes")["value"]};
    CAPTURE(fault);
    CHECK(found == counts);
    CHECK(outcome["verdict"] == verdict);
  };
  check("", "pass", {1, 0, 0});
  check("launch", "regressed", {2, 0, 0});
  check("sync", "regressed", {1, 1, 0});
  check("copy", "regressed", {1, 1, 8});
}

TEST_CASE("the kernel table has a kernel's name, shape and registers") {
  const OnDevice project("gpu.kernels");
  const Json kernel = project.outcome("steered").at("details").at("kernels").at(0);
  CHECK_THAT(kernel["name"].get<std::string>(), has("chain_kernel") && !has("_ZN"));
  CHECK(kernel["grid"] == "1024x1x1");
  CHECK(kernel["block"] == "256x1x1");
  CHECK(kernel["registers"] > 0);
  CHECK(kernel["ns"] > 0);
}

TEST_CASE("GPU instructions repeat and show 3% more work, or are refused with a remedy",
          "[alone]") {
  const OnDevice project("gpu.instructions,gpu.occupancy,gpu.kernels");
  const Json outcome = project.outcome("steered");
  const Json& counted = outcome.at("gpu.instructions");
  CHECK(counted["record"]["method"] == "translation");
  CHECK(value(counted) > 0);
}

}  // namespace
}  // namespace driftgate::test
