#pragma once

#include "worker/cuda/check.h"

namespace driftgate::worker {

/// The probe's kernel. It is PTX, which the driver compiles, so that cases need no CUDA compiler.
extern const char* const kClockProbePtx;

/// Measures the multiprocessor clock from inside the GPU, which needs neither NVML nor a privilege:
/// one thread counts its cycles over a tenth of a millisecond of the GPU's wall clock.
class ClockProbe {
 public:
  ClockProbe();

  double hertz(cudaStream_t stream);

 private:
  std::unique_ptr<CUlib_st, decltype(&cudaLibraryUnload)> library_{nullptr, cudaLibraryUnload};
  cudaKernel_t kernel_ = nullptr;
  DeviceMemory result_;
};

}  // namespace driftgate::worker
