// A hand-written kernel, with no libtorch. It launches on the stream that the case is given.

#include <cuda_runtime.h>
#include <driftgate/driftgate.h>

#include <memory>
#include <stdexcept>

namespace {

constexpr int kSize = 8192;
constexpr int kTile = 32;
constexpr int kRowsAtOnce = 8;
constexpr std::size_t kBytes = sizeof(float) * kSize * kSize;

/// Goes through shared memory, so that a warp both reads and writes consecutive addresses.
__global__ void transpose(const float* in, float* out) {
  __shared__ float tile[kTile][kTile + 1];  // The spare column spreads a column over all banks.
  const unsigned left = blockIdx.x * kTile;
  const unsigned top = blockIdx.y * kTile;
  for (unsigned row = threadIdx.y; row < kTile; row += kRowsAtOnce) {
    tile[row][threadIdx.x] = in[((top + row) * kSize) + left + threadIdx.x];
  }
  __syncthreads();
  for (unsigned row = threadIdx.y; row < kTile; row += kRowsAtOnce) {
    out[((left + row) * kSize) + top + threadIdx.x] = tile[threadIdx.x][row];
  }
}

std::shared_ptr<float> matrix() {
  float* memory = nullptr;
  if (cudaMalloc(&memory, kBytes) != cudaSuccess || cudaMemset(memory, 1, kBytes) != cudaSuccess) {
    throw std::runtime_error(cudaGetErrorString(cudaGetLastError()));
  }
  return {memory, cudaFree};
}

}  // namespace

DRIFTGATE_CASE("gpu/kernel/transpose", driftgate::Options().device("cuda")) {
  const auto in = matrix();
  const auto out = matrix();
  const dim3 grid(kSize / kTile, kSize / kTile);
  const dim3 block(kTile, kRowsAtOnce);
  cudaStream_t stream = bench.stream();
  bench.bytes(2 * kBytes);
  bench.run([&] { transpose<<<grid, block, 0, stream>>>(in.get(), out.get()); });
}
