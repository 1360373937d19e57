// gpu.time on a real GPU, through the driftgate program.

#include "gpu/device.h"

namespace driftgate::test {
namespace {

TEST_CASE("a replay takes as long as its kernel, and the flush is not timed", "[alone]") {
  const OnDevice project("gpu.time");
  const Json warm = project.outcome("spin/cache=warm").at("gpu.time");
  CHECK_THAT(value(warm), near(52'000, 3000));
  CHECK(warm["record"]["method"] == "graph");
  // One call carries the whole cost of its events. Writing twice the L2 would take far longer.
  const Json cold = project.outcome("spin/cache=cold").at("gpu.time");
  CHECK_THAT(value(cold), near(55'000, 6000));
  CHECK(cold["record"]["method"] == "graph, cold");
}

TEST_CASE("a cold L2 cache slows a kernel that waits for memory", "[alone]") {
  const OnDevice project("gpu.time");
  const double warm = value(project.outcome("chase/cache=warm").at("gpu.time"));
  CHECK(value(project.outcome("chase/cache=cold").at("gpu.time")) > 1.25 * warm);
}

TEST_CASE("a delay on the host moves time alone, and a slower kernel is named", "[alone]") {
  const OnDevice project("time,gpu.time");
  project.must("driftgate baseline refresh --case steered");
  Json delayed = project.outcome("steered", "FAULT=delay");
  CHECK((delayed["time"]["verdict"] == "regressed" && delayed["gpu.time"]["verdict"] == "pass"));

  const Ran slowed = project.gate("steered", "DRIFTGATE_METRICS=gpu.time PERCENT=120");
  CHECK_THAT(slowed.output, has("steered: regressed") && has("chain_kernel"));
}

TEST_CASE("streams that fork and join are timed from the fork to the join", "[alone]") {
  const OnDevice project("gpu.time,gpu.kernels");
  const Json outcome = project.outcome("streams");
  CHECK_THAT(value(outcome.at("gpu.time")), near(310'000, 15'000));
  CHECK(value(outcome.at("gpu.kernels")) == 2);
}

TEST_CASE("named ranges have the device's time", "[alone]") {
  const OnDevice project("gpu.time");
  const Json outcome = project.outcome("ranges");
  std::map<std::string, Json> ranges;
  for (const Json& range : outcome.at("details").at("ranges")) {
    if (range["on"] == "gpu") {
      ranges[range["name"].get<std::string>()] = range;
    }
  }
  CHECK(ranges.at("inner")["count"] == 2);
  CHECK_THAT(ranges.at("inner")["min_ns"].get<double>(), near(220'000, 25'000));
  CHECK(ranges.at("inner")["max_ns"].get<double>() > 395'000);
  CHECK_THAT(ranges.at("outer")["total_ns"].get<double>(), near(645'000, 50'000));
}

TEST_CASE("a body that waits for the device is timed eagerly") {
  const OnDevice project("gpu.time");
  const Json time = project.outcome("steered", "FAULT=sync").at("gpu.time");
  CHECK(time.at("record").at("method") == "eager");
  CHECK(value(time) > 0);
  CHECK_THAT(time.dump(), has("timed eagerly") && has("cudaStreamSynchronize"));
}

TEST_CASE("an empty graph, and work that escapes the capture, are errors") {
  const OnDevice project("gpu.time");
  CHECK_THAT(project.gate("elsewhere").output, has("elsewhere: error") && has("graph is empty"));
  CHECK_THAT(project.gate("steered", "FAULT=stray_kernel").output,
             has("steered: error") && has("spin_kernel") && has("escaped"));
  CHECK_THAT(project.gate("steered", "FAULT=stray_memset").output,
             has("steered: error") && has("memset escaped"));
}

}  // namespace
}  // namespace driftgate::test
