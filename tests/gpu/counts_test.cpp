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
  if (counted["value"].is_null()) {
    const auto note = counted["note"].get<std::string>();
    REQUIRE(outcome["verdict"] != "error");
    REQUIRE_THAT(note, has("failed with CUPTI_ERROR") && has("; "));
    SKIP("this machine refuses counters: " + note);
  }
  // One multiply-add for each step of each warp, and the loop round it.
  const double steps = 1.0 * Chain::kUsualSteps * Chain::kBlocks * Chain::kThreads / 32;
  CHECK(value(counted) >= steps);
  CHECK(value(counted) < 4 * steps);
  for (const Json& sample : counted["record"]["samples"]) {
    CHECK(sample == counted["value"]);
  }
  CHECK_THAT(value(outcome.at("gpu.occupancy")), near(55, 45));
  const Json more = project.outcome("steered", "PERCENT=103");
  CHECK_THAT(value(more.at("gpu.instructions")) / value(counted), near(1.03, 0.002));
}

TEST_CASE("the host's instructions for a launch are counted") {
  const OnDevice project("instructions,gpu.kernels");
  const Json outcome = project.outcome("steered");
  CHECK(outcome["verdict"] == "no-baseline");
  const Json& counted = outcome.at("instructions");
  CHECK(counted["record"]["method"] == "translation");
  CHECK(value(counted) > 0);
}

}  // namespace
}  // namespace driftgate::test
