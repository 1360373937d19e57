#include "worker/cuda/clock_probe.h"

#include <array>
#include <cstdint>

namespace driftgate::worker {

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
  check_cuda(cudaLaunchKernel(kernel_, dim3(1), dim3(1), arguments.data(), 0, stream),
             "cudaLaunchKernel");
  std::array<std::uint64_t, 2> counted{};
  check_cuda(
      cudaMemcpyAsync(counted.data(), result, sizeof counted, cudaMemcpyDeviceToHost, stream),
      "cudaMemcpyAsync");
  check_cuda(cudaStreamSynchronize(stream), "cudaStreamSynchronize");
  return 1e9 * static_cast<double>(counted[0]) / static_cast<double>(counted[1]);
}

}  // namespace driftgate::worker
