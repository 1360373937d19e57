// The real worker on a scripted GPU, with cases that variables steer.

#include <driftgate/driftgate.h>
#include <fcntl.h>
#include <sys/file.h>

#include <fstream>
#include <random>
#include <thread>

#include "support/knob.h"
#include "support/scripted_gpu.h"

extern "C" double library_cost();

namespace driftgate::test {
namespace {

ScriptedGpu* gpu = nullptr;

std::unique_ptr<worker::Gpu> open_scripted_gpu() {
  auto opened = std::make_unique<ScriptedGpu>();
  opened->counters_refused = text_knob("REFUSE_COUNTERS");
  opened->tracing_refused = text_knob("REFUSE_TRACING");
  opened->name = "number" + text_knob("CUDA_VISIBLE_DEVICES");
  gpu = opened.get();
  return opened;
}

worker::Framework scripted_framework() {
  return {"cuda", "0", [](auto...) {}, [](const auto&...) { return std::vector<OperatorUse>{}; }};
}

Options on_gpu() { return Options().device("cuda"); }

DRIFTGATE_CASE("kernels", on_gpu()) {
  bench.run([gemm = static_cast<double>(knob("GEMM_NS", 100'000)), extra = knob("EXTRA", 0),
             reads = knob("READS", 0), stray = knob("STRAY", 0)] {
    gpu->allocate(4096);
    gpu->launch("_Z4gemmILi64EEvPf", gemm);
    gpu->launch("relu", 25'000);
    if (extra != 0) {
      gpu->launch("_Z9transposePf", 100);
    }
    if (reads != 0) {
      gpu->read_back(8);
    }
    if (stray != 0) {
      gpu->launch_on_other_stream("_Z5strayv", 100);
    }
  });
}

DRIFTGATE_CASE("idle", on_gpu()) {
  bench.run([] { gpu->launch_on_other_stream("elsewhere", 1000); });
}

DRIFTGATE_CASE("polling", on_gpu()) {
  bench.run([turns = 10'000 + (std::random_device{}() % 1000)] {
    gpu->launch("poll", static_cast<double>(turns));
  });
}

DRIFTGATE_CASE("threaded", on_gpu()) {
  bench.run([] { std::thread([] { gpu->launch("backward", 50'000); }).join(); });
}

DRIFTGATE_CASE("named", on_gpu().gpu_metrics({"lts__t_sectors.sum"})) {
  bench.run([] {
    DRIFTGATE_RANGE("step");
    gpu->launch("k", 50'000);
  });
}

DRIFTGATE_CASE("misnamed", on_gpu().gpu_metrics({"no__such.sum"})) {
  bench.run([] { gpu->launch("k", 50'000); });
}

#ifdef WITH_LIBRARY
DRIFTGATE_CASE("library", on_gpu().axis("n", {1, 2})) {
  if (knob("SCRATCH", 0) != 0) {
    std::ofstream("input") << 0;
  }
  double input = 0;
  std::ifstream("input") >> input;
  // A shared lock stands for device memory, of which the body may need all.
  const int memory = ::open("input", O_RDONLY);
  ::flock(memory, LOCK_SH);
  bench.run([&, cost = library_cost() + input + static_cast<double>(knob("SIZE", 0)),
             greedy = knob("GREEDY", 0) != 0] {
    if (greedy && ::flock(memory, LOCK_EX | LOCK_NB) != 0) {
      ::flock(memory, LOCK_SH);
      throw std::runtime_error("out of memory");
    }
    gpu->launch("k", cost);
  });
}
#endif

/// Notes in `log` when it has a GPU, and which.
DRIFTGATE_CASE("shares", on_gpu().axis("n", {1, 2, 3, 4})) {
  std::ofstream("log", std::ios::app) << "begin " + gpu->id() + "\n";
  bench.run([] { gpu->launch("k", 50'000); });
  std::ofstream("log", std::ios::app) << "end " + gpu->id() + "\n";
}

}  // namespace
}  // namespace driftgate::test

int main(int argc, char** argv) {
  return driftgate::worker::run(argc, argv,
                                {.config = "Release",
                                 .framework = driftgate::test::scripted_framework,
                                 .open_gpu = driftgate::test::open_scripted_gpu});
}
