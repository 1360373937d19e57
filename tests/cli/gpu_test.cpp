// All that lies above the device interface, through the real judge and worker.

#include "support/check.h"
#include "support/sandbox.h"

namespace driftgate::test {
namespace {

struct OnGpu : Sandbox {
  explicit OnGpu(const std::string& metrics = "gpu.*") : Sandbox(GPU_WORKER) {
    environment["DRIFTGATE_METRICS"] = metrics;
    environment["DRIFTGATE_AGAINST"] = "none";  // A kept copy would see the same variables.
  }
};

TEST_CASE("a GPU case has its device metrics and a table of kernels") {
  const OnGpu project;
  auto records = project.measure("kernels");
  CHECK_THAT(records["gpu.time"]["value"].get<double>(), near(125'000, 250));
  for (const auto& [metric, value] : std::map<std::string, int>{{"gpu.instructions", 125'000},
                                                                {"gpu.kernels", 2},
                                                                {"gpu.syncs", 0},
                                                                {"gpu.copied_bytes", 0},
                                                                {"gpu.peak_bytes", 4096},
                                                                {"gpu.allocations", 1},
                                                                {"gpu.occupancy", 50},
                                                                {"gpu.dram_read_bytes", 50}}) {
    CHECK(records[metric]["value"] == value);
  }
  CHECK_THAT(project.gate("kernels", "DRIFTGATE_METRICS=gpu.kernels").output,
             has("1   100 us  8x1x1  128x1x1         32  gemm<64>"));
}

TEST_CASE("a red GPU test names the kernel that was slowed, added or removed") {
  const OnGpu project;
  project.must("EXTRA=1 driftgate baseline refresh --case kernels");
  CHECK(project.gate("kernels", "EXTRA=1").exit == 0);
  const Ran slowed = project.gate("kernels", "EXTRA=1 GEMM_NS=120000");
  CHECK(slowed.exit == 1);
  CHECK_THAT(slowed.output, has("+20.0 us  100 us  120 us  gemm<64>"));
  CHECK_THAT(project.gate("kernels").output, has("transpose (removed)"));

  project.must("driftgate baseline refresh --case kernels");
  const Ran added = project.gate("kernels", "EXTRA=1");
  CHECK(added.exit == 1);
  CHECK_THAT(added.output, has("transpose (added)"));
}

TEST_CASE("a body that cannot be captured is timed eagerly, and never compared with a graph") {
  const OnGpu project("gpu.time,gpu.syncs,gpu.copied_bytes");
  project.must("driftgate baseline refresh --case kernels");
  const Ran ran = project.gate("kernels", "READS=1");
  CHECK(ran.exit == 2);
  CHECK_THAT(ran.output, has("timed eagerly") && has("not permitted when stream is capturing") &&
                             has("cannot be measured as its baseline was") && !has("more detail"));
  project.must("READS=1 " + ran.last_line());
  const Ran eager = project.gate("kernels", "READS=1");
  CHECK(eager.exit == 0);
  CHECK_THAT(eager.output, has("timed eagerly") && has("131 us"));
}

TEST_CASE("an empty graph, or a kernel that escapes the capture, is an error") {
  const OnGpu project;
  const Ran idle = project.gate("idle");
  CHECK(idle.exit == 2);
  CHECK_THAT(idle.output, has("its graph is empty"));
  const Ran stray = project.gate("kernels", "STRAY=1");
  CHECK(stray.exit == 2);
  CHECK_THAT(stray.output, has("stray() escaped"));
}

TEST_CASE("refused counters are shown with the remedy, and fail once they have a baseline") {
  const OnGpu project("gpu.instructions,gpu.kernels");
  const std::string refused = "REFUSE_COUNTERS='ask the admin' ";
  project.must(refused + "driftgate baseline refresh --case kernels");
  const Ran excused = project.gate("kernels", refused);
  CHECK(excused.exit == 0);
  CHECK_THAT(excused.output, has("gpu.instructions: ask the admin"));
  project.must("driftgate baseline refresh --case kernels");
  CHECK(project.gate("kernels", refused).exit == 2);
  CHECK(project.gate("kernels", "REFUSE_TRACING=no").exit == 2);
}

TEST_CASE("GPU instructions that do not repeat are gated as noisy") {
  const OnGpu project("gpu.instructions");
  CHECK_THAT(project.must("driftgate baseline refresh --case polling"), has("does not repeat"));
}

TEST_CASE("the host's instructions are counted on all threads") {
  const OnGpu project("instructions,gpu.kernels");
  CHECK(project.measure("kernels")["instructions"]["method"] == "translation");
  const Json functions = project.measure("threaded")["instructions"]["breakdowns"]["function"];
  CHECK(functions.contains("std::thread::_State_impl::_M_run"));
}

TEST_CASE("a GPU counter is recorded by its name, and a wrong name is an error") {
  const OnGpu project;
  auto records = project.measure("named");
  CHECK(records["gpu.lts__t_sectors.sum"]["value"] == 50);
  CHECK(records["gpu.range.step"]["value"] == 53'000);
  const Ran ran = project.gate("misnamed");
  CHECK(ran.exit == 2);
  CHECK_THAT(ran.output, has("no metric no__such.sum"));
}

TEST_CASE("a test gets the GPU that CTest allots, and never shares it") {
  const OnGpu project("gpu.kernels");
  project.must(
      "for n in 1 2 3 4; do DRIFTGATE_GPUS=5,7 CTEST_RESOURCE_GROUP_0_GPUS=id:$((n % 2)),slots:1 "
      "driftgate run --case shares/n=$n >/dev/null & done; wait");
  std::map<std::string, int> users;
  for (const std::string& line : split(read_file(project.path("log")), '\n')) {
    int& count = users[split(line, ' ').at(1)];
    count += line.starts_with("begin") ? 1 : -1;
    REQUIRE(count <= 1);
  }
  CHECK(users == std::map<std::string, int>{{"number5", 0}, {"number7", 0}});
}

}  // namespace
}  // namespace driftgate::test
