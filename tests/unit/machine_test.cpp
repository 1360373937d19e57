#include "core/machine_class.h"
#include "runner/environment.h"
#include "runner/host.h"
#include "support/check.h"

namespace driftgate::test {
namespace {

Platform xeon(const std::string& more = "") {
  return {
      runner::parse_host("x86_64", more + "vendor_id\t: GenuineIntel\ncpu family\t: 6\n"
                                          "model\t\t: 85\n"
                                          "model name\t: Intel(R) Xeon(R) Gold 6148 CPU @ 2.40GHz\n"
                                          "flags\t\t: fpu fma avx2 avx512f\n"),
      "Release", "cpu", "", ""};
}

std::string class_of(const Platform& platform, const char* metric) {
  return machine_class(platform, metric_named(metric));
}

}  // namespace

TEST_CASE("a machine class holds only what makes figures incomparable") {
  CHECK(class_of(xeon(), "instructions") == "x86_64-intel-avx2-release-cpu");
  CHECK(class_of(xeon(), "time") == "x86_64-intel-avx2-release-cpu@intel-xeon-gold-6148-f6m85");
  CHECK(class_of(xeon("cpu MHz\t: 999.1\nbogomips\t: 1\n"), "time") == class_of(xeon(), "time"));
  CHECK(class_of(xeon("model\t: 106\n"), "time") != class_of(xeon(), "time"));
  CHECK(class_of(xeon("model\t: 106\n"), "allocations") == class_of(xeon(), "allocations"));
  CHECK(class_of(xeon("flags\t: sse2\n"), "instructions") == "x86_64-intel-default-release-cpu");

  Platform gpu = xeon();
  gpu.flavour = "cuda";
  gpu.profile = "clang";
  gpu.gpu_model = "NVIDIA H100 80GB HBM3";
  CHECK(class_of(gpu, "gpu.time") == "x86_64-intel-avx2-release-cuda+clang@nvidia-h100-80gb-hbm3");
  CHECK(class_of(gpu, "time").ends_with("-f6m85@nvidia-h100-80gb-hbm3"));
}

TEST_CASE("time baselines count for a CPU model only under their own profile") {
  Platform profiled = xeon();
  profiled.profile = "clang";
  CHECK(is_timed_on_cpu_of(xeon(), class_of(xeon(), "time")));
  CHECK(is_timed_on_cpu_of(profiled, class_of(profiled, "time")));
  CHECK_FALSE(is_timed_on_cpu_of(xeon(), class_of(xeon(), "instructions")));
  CHECK_FALSE(is_timed_on_cpu_of(xeon(), class_of(profiled, "time")));
  CHECK_FALSE(is_timed_on_cpu_of(xeon("model\t: 106\n"), class_of(xeon(), "time")));
}

TEST_CASE("counting ignores inherited settings that pick a code path") {
  const runner::Environment inherited{{"OMP_NUM_THREADS", "64"},
                                      {"OMP_WAIT_POLICY", "ACTIVE"},
                                      {"MKL_ENABLE_INSTRUCTIONS", "SSE4_2"},
                                      {"ATEN_CPU_CAPABILITY", "avx512"},
                                      {"GLIBC_TUNABLES", "glibc.cpu.hwcaps=-AVX2"}};
  CHECK(runner::counting_environment(inherited, 2, xeon().host) ==
        runner::counting_environment({}, 2, xeon().host));
  CHECK(runner::counting_environment({{"MODEL", "x"}}, 2, xeon().host).at("MODEL") == "x");
  CHECK(runner::counting_environment(inherited, 2, {}).at("OMP_WAIT_POLICY") == "PASSIVE");
  CHECK(runner::timing_environment(inherited, 2).at("OMP_NUM_THREADS") == "2");
}

}  // namespace driftgate::test
