#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>

#include "worker/cuda/check.h"

// Kernels whose cost is known beforehand.
namespace driftgate::test {

/// One thread waits on the GPU's wall clock.
void spin(cudaStream_t stream, std::uint64_t nanoseconds);

/// Bound by arithmetic: its time and its instructions are proportional to `steps`.
class Chain {
 public:
  static constexpr int kBlocks = 1024;
  static constexpr int kThreads = 256;
  static constexpr int kUsualSteps = 20'000;

  void launch(cudaStream_t stream, int steps = kUsualSteps) const;

 private:
  worker::DeviceMemory out_ = worker::allocate_on_device(sizeof(float) * kBlocks * kThreads);
};

/// Bound by bandwidth: reads `bytes` and writes as many.
class Scale {
 public:
  explicit Scale(std::size_t bytes);
  void launch(cudaStream_t stream) const;

 private:
  std::size_t bytes_;
  worker::DeviceMemory in_;
  worker::DeviceMemory out_;
};

/// Bound by latency: one thread makes loads that each depend on the last, and bypass the L1 cache.
class Chase {
 public:
  Chase();
  void launch(cudaStream_t stream) const;

 private:
  worker::DeviceMemory links_;
};

}  // namespace driftgate::test
