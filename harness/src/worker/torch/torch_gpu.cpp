#include <ATen/Context.h>
#include <ATen/cuda/CUDAGraph.h>
#include <c10/cuda/CUDACachingAllocator.h>
#include <c10/cuda/CUDAStream.h>

#include "worker/cuda/cuda_gpu.h"

namespace driftgate::worker {
namespace {

/// libtorch's allocator and random generators must know of a capture, so it goes through them.
class TorchGpu final : public CudaGpu {
 public:
  AllocatorUse allocator_use(const Work& work) override {
    namespace allocator = c10::cuda::CUDACachingAllocator;
    // Requested bytes, because the sizes of the blocks handed out depend on the cache's history.
    constexpr auto kAll = static_cast<std::size_t>(c10::CachingAllocator::StatType::AGGREGATE);
    const c10::DeviceIndex device = c10::cuda::current_device();
    allocator::resetPeakStats(device);
    const auto before = allocator::getDeviceStats(device);
    work();
    synchronize();
    const auto after = allocator::getDeviceStats(device);
    return {after.requested_bytes[kAll].peak - before.requested_bytes[kAll].current,
            after.allocation[kAll].allocated - before.allocation[kAll].allocated};
  }

 protected:
  cudaStream_t open_stream() override {
    at::globalContext().lazyInitDevice(at::kCUDA);
    // The default stream cannot be captured.
    const c10::cuda::CUDAStream stream = c10::cuda::getStreamFromPool();
    c10::cuda::setCurrentCUDAStream(stream);
    return stream.stream();
  }

  Launcher record(const Work& work) override {
    // After a failed capture the allocator keeps a pointer to the graph, so it is never destroyed.
    auto* graph = new at::cuda::CUDAGraph;
    graph->capture_begin();
    try {
      work();
    } catch (...) {
      cudaGraph_t abandoned = nullptr;
      cudaStreamEndCapture(stream(), &abandoned);
      throw;
    }
    graph->capture_end();
    return [owned = std::shared_ptr<at::cuda::CUDAGraph>(graph)] { owned->replay(); };
  }
};

}  // namespace

std::unique_ptr<Gpu> open_torch_gpu() { return std::make_unique<TorchGpu>(); }

}  // namespace driftgate::worker
