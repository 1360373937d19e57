// The kernels of peer_cases.cpp under NVBench, with its default settings.

#include <nvbench/nvbench.cuh>

#include "gpu/kernels.h"

namespace {

using driftgate::test::Chain;
using driftgate::test::Scale;

template <class Kernel>
void measure(nvbench::state& state, const Kernel& kernel) {
  state.exec([&](nvbench::launch& launch) { kernel.launch(launch.get_stream()); });
}

void chain(nvbench::state& state) { measure(state, Chain()); }

void scale_4mib(nvbench::state& state) { measure(state, Scale(4U << 20U)); }

void scale_256mib(nvbench::state& state) { measure(state, Scale(256U << 20U)); }

}  // namespace

NVBENCH_BENCH(chain);
NVBENCH_BENCH(scale_4mib);
NVBENCH_BENCH(scale_256mib);
NVBENCH_MAIN
