#include "gpu/kernels.h"

namespace driftgate::test {
namespace {

constexpr int kLinks = 1024;
constexpr int kLinkStride = 256;  // In ints: far enough that no load brings in the next.

__device__ std::uint64_t wall_clock() {
  std::uint64_t now = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

__global__ void spin_kernel(std::uint64_t nanoseconds) {
  for (const std::uint64_t start = wall_clock(); wall_clock() - start < nanoseconds;) {
  }
}

__global__ void chain_kernel(float* out, int steps) {
  auto value = static_cast<float>(threadIdx.x);
  for (int step = 0; step < steps; ++step) {
    value = fmaf(value, 0.999F, 0.5F);
  }
  out[(blockIdx.x * blockDim.x) + threadIdx.x] = value;
}

__global__ void scale_kernel(const float4* in, float4* out, std::size_t count) {
  if (const std::size_t i = (std::size_t{blockIdx.x} * blockDim.x) + threadIdx.x; i < count) {
    const float4 value = in[i];
    out[i] = {2 * value.x, 2 * value.y, 2 * value.z, 2 * value.w};
  }
}

/// The links are all 0, which the compiler cannot know.
__global__ void chase_kernel(int* links) {
  int at = 0;
  for (int link = 0; link < kLinks; ++link) {
    at += kLinkStride + __ldcg(links + at);
  }
  links[1] = at;
}

worker::DeviceMemory filled(std::size_t bytes, int byte) {
  worker::DeviceMemory memory = worker::allocate_on_device(bytes);
  worker::check_cuda(cudaMemset(memory.get(), byte, bytes), "cudaMemset");
  worker::check_cuda(cudaDeviceSynchronize(), "cudaDeviceSynchronize");
  return memory;
}

}  // namespace

void spin(cudaStream_t stream, std::uint64_t nanoseconds) {
  spin_kernel<<<1, 1, 0, stream>>>(nanoseconds);
}

void Chain::launch(cudaStream_t stream, int steps) const {
  chain_kernel<<<kBlocks, kThreads, 0, stream>>>(static_cast<float*>(out_.get()), steps);
}

Scale::Scale(std::size_t bytes) : bytes_(bytes), in_(filled(bytes, 1)), out_(filled(bytes, 0)) {}

void Scale::launch(cudaStream_t stream) const {
  constexpr unsigned kThreads = 256;
  const std::size_t count = bytes_ / sizeof(float4);
  scale_kernel<<<static_cast<unsigned>((count + kThreads - 1) / kThreads), kThreads, 0, stream>>>(
      static_cast<const float4*>(in_.get()), static_cast<float4*>(out_.get()), count);
}

Chase::Chase() : links_(filled(sizeof(int) * kLinks * kLinkStride, 0)) {}

void Chase::launch(cudaStream_t stream) const {
  chase_kernel<<<1, 1, 0, stream>>>(static_cast<int*>(links_.get()));
}

}  // namespace driftgate::test
