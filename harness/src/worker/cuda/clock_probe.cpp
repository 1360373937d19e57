#include "worker/cuda/clock_probe.h"

#include <array>
#include <cstdint>

namespace driftgate::worker {
namespace {

/// A probe that takes longer lost the GPU to another process. It may have come back on another
/// multiprocessor, whose cycle count has nothing to do with the first one's.
constexpr std::uint64_t kPreemptedNs = 150'000;
constexpr int kMostTries = 10;

}  // namespace

// The wall clock may tick as seldom as once a microsecond, so the count starts and ends on a tick.
const char* const kClockProbePtx = R"(
.version 7.0
.target sm_75
.address_size 64
.visible .entry driftgate_clock_probe(.param .u64 result) {
  .reg .pred again;
  .reg .u64 out, before, start, now, first_cycle, cycles, nanoseconds;
  mov.u64 before, %globaltimer;
TICK:
  mov.u64 start, %globaltimer;
  setp.eq.u64 again, start, before;
  @again bra TICK;
  mov.u64 first_cycle, %clock64;
SPIN:
  mov.u64 now, %globaltimer;
  sub.u64 nanoseconds, now, start;
  setp.lt.u64 again, nanoseconds, 100000;
  @again bra SPIN;
  mov.u64 cycles, %clock64;
  sub.u64 cycles, cycles, first_cycle;
  ld.param.u64 out, [result];
  cvta.to.global.u64 out, out;
  st.global.u64 [out], cycles;
  st.global.u64 [out+8], nanoseconds;
  ret;
}
)";

ClockProbe::ClockProbe() : result_(allocate_on_device(2 * sizeof(std::uint64_t))) {
  cudaLibrary_t library = nullptr;
  check_cuda(
      cudaLibraryLoadData(&library, kClockProbePtx, nullptr, nullptr, 0, nullptr, nullptr, 0),
      "cudaLibraryLoadData");
  library_.reset(library);
  check_cuda(cudaLibraryGetKernel(&kernel_, library, "driftgate_clock_probe"),
             "cudaLibraryGetKernel");
}

double ClockProbe::hertz(cudaStream_t stream) {
  void* result = result_.get();
  std::array<void*, 1> arguments{static_cast<void*>(&result)};
  struct {
    std::uint64_t cycles = 0;
    std::uint64_t nanoseconds = UINT64_MAX;
  } counted;
  for (int tries = 0; tries < kMostTries && counted.nanoseconds > kPreemptedNs; ++tries) {
    check_cuda(cudaLaunchKernel(kernel_, dim3(1), dim3(1), arguments.data(), 0, stream),
               "cudaLaunchKernel");
    check_cuda(cudaMemcpyAsync(&counted, result, sizeof counted, cudaMemcpyDeviceToHost, stream),
               "cudaMemcpyAsync");
    check_cuda(cudaStreamSynchronize(stream), "cudaStreamSynchronize");
  }
  return 1e9 * static_cast<double>(counted.cycles) / static_cast<double>(counted.nanoseconds);
}

}  // namespace driftgate::worker
