// The same bodies under Google Benchmark. OMP_NUM_THREADS sizes the pool.

#include <benchmark/benchmark.h>

#include "bodies.h"

int main(int argc, char** argv) {
  for (const auto& [name, setup] : setups()) {
    benchmark::RegisterBenchmark(name.c_str(), [name](benchmark::State& state) {
      auto body = body_of(name);
      while (state.KeepRunning()) {
        body();
      }
    })->UseRealTime();
  }
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
