#include "worker/cuda/cuda_gpu.h"

namespace driftgate::worker {
namespace {

using Event = std::unique_ptr<CUevent_st, decltype(&cudaEventDestroy)>;

Event make_event() {
  cudaEvent_t event = nullptr;
  check_cuda(cudaEventCreate(&event), "cudaEventCreate");
  return {event, cudaEventDestroy};
}

std::string version_text(int version) {
  return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

/// The nodes captured so far on `stream`.
std::size_t captured_nodes(cudaStream_t stream) {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  cudaGraph_t graph = nullptr;
  check_cuda(cudaStreamGetCaptureInfo(stream, &status, nullptr, &graph),
             "cudaStreamGetCaptureInfo");
  if (status != cudaStreamCaptureStatusActive) {
    throw std::runtime_error("the capture was invalidated");
  }
  std::size_t nodes = 0;
  check_cuda(cudaGraphGetNodes(graph, nullptr, &nodes), "cudaGraphGetNodes");
  return nodes;
}

/// Its two events are nodes of the graph, so the time of the launch itself lies outside them.
class TimedGraph final : public Graph {
 public:
  explicit TimedGraph(cudaStream_t stream) : stream_(stream) {}

  /// Runs while the stream is being captured.
  void enclose(const std::function<void()>& work) {
    mark(start_);
    const std::size_t before = captured_nodes(stream_);
    work();
    operations_ = captured_nodes(stream_) - before;
    mark(stop_);
  }

  void launch_with(std::function<void()> launcher) { launch_ = std::move(launcher); }

  std::size_t operations() const override { return operations_; }

  double replay() override {
    launch_();
    check_cuda(cudaStreamSynchronize(stream_), "cudaStreamSynchronize");
    float milliseconds = 0;
    check_cuda(cudaEventElapsedTime(&milliseconds, start_.get(), stop_.get()),
               "cudaEventElapsedTime");
    return static_cast<double>(milliseconds) * 1e6;
  }

 private:
  void mark(const Event& event) const {
    check_cuda(cudaEventRecordWithFlags(event.get(), stream_, cudaEventRecordExternal),
               "cudaEventRecordWithFlags");
  }

  cudaStream_t stream_;
  Event start_ = make_event();
  Event stop_ = make_event();
  std::size_t operations_ = 0;
  std::function<void()> launch_;
};

}  // namespace

void check_cuda(cudaError_t status, const char* call) {
  if (status != cudaSuccess) {
    throw std::runtime_error(std::string(call) + ": " + cudaGetErrorString(status));
  }
}

CudaGpu::CudaGpu() {
  int devices = 0;
  const cudaError_t status = cudaGetDeviceCount(&devices);
  if (status == cudaErrorNoDevice || (status == cudaSuccess && devices == 0)) {
    throw GpuAbsent("no CUDA device is visible");
  }
  if (status == cudaErrorInsufficientDriver || status == cudaErrorStubLibrary) {
    throw GpuAbsent("there is no NVIDIA driver for CUDA " + version_text(CUDART_VERSION));
  }
  check_cuda(status, "cudaGetDeviceCount");
}

std::string CudaGpu::model() const {
  int device = 0;
  check_cuda(cudaGetDevice(&device), "cudaGetDevice");
  cudaDeviceProp properties{};
  check_cuda(cudaGetDeviceProperties(&properties, device), "cudaGetDeviceProperties");
  return properties.name;
}

std::map<std::string, std::string> CudaGpu::versions() const {
  int runtime = 0;
  int driver = 0;
  check_cuda(cudaRuntimeGetVersion(&runtime), "cudaRuntimeGetVersion");
  check_cuda(cudaDriverGetVersion(&driver), "cudaDriverGetVersion");
  return {{"cuda", version_text(runtime)}, {"driver", "CUDA " + version_text(driver)}};
}

CUstream_st* CudaGpu::stream() {
  if (stream_ == nullptr) {
    stream_ = open_stream();
  }
  return stream_;
}

void CudaGpu::synchronize() {
  // A launch that was refused leaves an error behind and nothing to wait for.
  check_cuda(cudaGetLastError(), "a kernel launch");
  check_cuda(cudaDeviceSynchronize(), "cudaDeviceSynchronize");
}

std::unique_ptr<Graph> CudaGpu::capture(const std::function<void()>& work) {
  auto graph = std::make_unique<TimedGraph>(stream());
  graph->launch_with(record([&] { graph->enclose(work); }));
  return graph;
}

cudaStream_t CudaGpu::open_stream() {
  // A blocking stream: a launch on the default stream then breaks the capture, not escapes it.
  cudaStream_t stream = nullptr;
  check_cuda(cudaStreamCreate(&stream), "cudaStreamCreate");
  own_stream_.reset(stream);
  return stream;
}

CudaGpu::Launcher CudaGpu::record(const std::function<void()>& work) {
  check_cuda(cudaStreamBeginCapture(stream(), cudaStreamCaptureModeGlobal),
             "cudaStreamBeginCapture");
  cudaGraph_t captured = nullptr;
  try {
    work();
  } catch (...) {
    cudaStreamEndCapture(stream(), &captured);
    throw;
  }
  check_cuda(cudaStreamEndCapture(stream(), &captured), "cudaStreamEndCapture");
  const std::unique_ptr<CUgraph_st, decltype(&cudaGraphDestroy)> graph(captured, cudaGraphDestroy);
  cudaGraphExec_t instance = nullptr;
  check_cuda(cudaGraphInstantiate(&instance, graph.get(), 0), "cudaGraphInstantiate");
  return [owned = std::shared_ptr<CUgraphExec_st>(instance, cudaGraphExecDestroy), on = stream()] {
    check_cuda(cudaGraphLaunch(owned.get(), on), "cudaGraphLaunch");
  };
}

std::unique_ptr<Gpu> open_plain_gpu() { return std::make_unique<CudaGpu>(); }

}  // namespace driftgate::worker
