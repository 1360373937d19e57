#pragma once

#include <cuda_runtime_api.h>

#include "worker/backends.h"
#include "worker/cuda/check.h"
#include "worker/cuda/clock_probe.h"

namespace driftgate::worker {

/// The current CUDA device, through the runtime API. libtorch has to make the stream and the
/// graphs itself, so those two steps can be overridden.
class CudaGpu : public Gpu {
 public:
  /// Throws GpuAbsent where there is no driver or no device.
  CudaGpu();

  std::string model() const override;
  std::string id() const override;
  std::map<std::string, std::string> versions() const override;
  CUstream_st* stream() override;
  void synchronize() override;
  std::unique_ptr<Graph> capture(const Work& work) override;
  std::unique_ptr<Mark> mark() override;
  void flush_cache() override;
  double clock_hz() override;
  Activity trace(const Work& work) override;
  std::vector<double> read_counters(const std::vector<std::string>& names, const Work& prepare,
                                    const Work& work) override;
  AllocatorUse allocator_use(const Work& work) override;
  void push_range(const char* name) override;
  void pop_range() override;
  void profile(const Work& work) override;

 protected:
  /// Launches the graph that it owns on the stream.
  using Launcher = std::function<void()>;

  virtual cudaStream_t open_stream();
  virtual Launcher record(const Work& work);

 private:
  cudaStream_t stream_ = nullptr;
  std::unique_ptr<ClockProbe> clock_probe_;
  DeviceMemory flush_buffer_{nullptr, cudaFree};
  std::size_t flush_bytes_ = 0;
  std::unique_ptr<CUstream_st, decltype(&cudaStreamDestroy)> own_stream_{nullptr,
                                                                         cudaStreamDestroy};
};

}  // namespace driftgate::worker
