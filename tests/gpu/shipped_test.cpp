// The shipped CUDA cases, which take the libtorch side of the adapter.

#include "gpu/device.h"

namespace driftgate::test {
namespace {

TEST_CASE("without a GPU, CUDA cases are listed and skipped, unless one is required") {
  for (const auto& [executable, name] : {std::pair{TORCH_CASES, "gpu/launch/chain"},
                                         std::pair{KERNEL_CASES, "gpu/kernel/transpose"}}) {
    Sandbox project(executable);
    project.environment["CUDA_VISIBLE_DEVICES"] = "";
    CHECK_THAT(project.must("driftgate run --list -L '^gpu$'"), has(name));
    const Ran skipped = project.gate(name);
    CHECK(skipped.exit == 77);
    CHECK_THAT(skipped.output, has("it needs a GPU"));
    CHECK(project.gate(name, "DRIFTGATE_REQUIRE=cuda").exit == 1);
  }
}

TEST_CASE("the caching allocator shows an operator's one result") {
  const OnDevice project("gpu.peak_bytes,gpu.allocations,gpu.kernels", TORCH_CASES);
  const Json outcome = project.outcome("gpu/bandwidth/add/mib=4/cache=cold");
  CHECK(value(outcome.at("gpu.peak_bytes")) == 4 * 1024 * 1024);
  CHECK(value(outcome.at("gpu.allocations")) == 1);
  CHECK(value(outcome.at("gpu.kernels")) == 1);
}

TEST_CASE("a model's dataset is on the device before it is measured, and each sample counts") {
  const OnDevice project("gpu.time,gpu.kernels,gpu.copied_bytes", DETECTION_MODEL);
  const Json outcome = project.outcome("model/detection/device=cuda");
  CHECK_THAT(outcome.at("gpu.time")["record"].dump(), has(R"("method":"eager)"));
  CHECK(value(outcome.at("gpu.kernels")) > 10);
  // One sample has 10,240 bytes.
  CHECK(value(outcome.at("gpu.copied_bytes")) < 10'240);
}

TEST_CASE("a case runs under a profiler") {
  const OnDevice project("", TORCH_CASES);
  CHECK_THAT(project.must("driftgate profile gpu/transformer/inference -- "
                          R"(sh -c '"$@" && echo finished' profiler)"),
             has("finished"));
}

TEST_CASE("every shipped CUDA case is captured, but for the one that cannot be", "[alone]") {
  for (const char* executable : {KERNEL_CASES, TORCH_CASES}) {
    const OnDevice project("gpu.time,gpu.kernels", executable);
    const auto names = split(project.must("driftgate run --list -L '^gpu$' | tee names"), '\n');
    // Only the method matters here, so the cases share the GPU, each with a lock of its own.
    project.run(R"(xargs -P 12 -I {} sh -c 'mkdir -p "$0" &&
        driftgate run --json --case "$0" --lock-dir "$0" --db "$0/db" >"$0/json"' {} <names)");
    for (const std::string& name : names) {
      const Json outcome = Json::parse(read_file(project.path(name + "/json"))).at(0);
      CAPTURE(name, outcome["reason"]);
      CHECK(outcome["verdict"] != "error");
      for (const Json& metric : outcome["metrics"]) {
        if (metric["metric"] == "gpu.time") {
          CAPTURE(metric["note"]);
          CHECK_THAT(
              metric["record"].dump(),
              has(name == "gpu/select/nonzero" ? R"("method":"eager)" : R"("method":"graph)"));
        }
      }
    }
  }
}

}  // namespace
}  // namespace driftgate::test
