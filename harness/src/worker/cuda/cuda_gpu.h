#pragma once

#include <cuda_runtime_api.h>

#include "worker/backends.h"

namespace driftgate::worker {

/// Throws with the call's name and CUDA's own text.
void check_cuda(cudaError_t status, const char* call);

/// The current CUDA device, through the runtime API. libtorch has to make the stream and the
/// graphs itself, so those two steps can be overridden.
class CudaGpu : public Gpu {
 public:
  /// Throws GpuAbsent where there is no driver or no device.
  CudaGpu();

  std::string model() const override;
  std::map<std::string, std::string> versions() const override;
  CUstream_st* stream() override;
  void synchronize() override;
  std::unique_ptr<Graph> capture(const std::function<void()>& work) override;

 protected:
  /// Launches the graph that it owns on the stream.
  using Launcher = std::function<void()>;

  virtual cudaStream_t open_stream();
  virtual Launcher record(const std::function<void()>& work);

 private:
  cudaStream_t stream_ = nullptr;
  std::unique_ptr<CUstream_st, decltype(&cudaStreamDestroy)> own_stream_{nullptr,
                                                                         cudaStreamDestroy};
};

}  // namespace driftgate::worker
