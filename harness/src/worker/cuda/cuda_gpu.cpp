#include "worker/cuda/cuda_gpu.h"

#include <nvtx3/nvToolsExt.h>

#include "worker/cuda/activity.h"
#include "worker/cuda/range_profiler.h"

// Their header, cuda_profiler_api.h, is a package of its own that many toolkits lack.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" cudaError_t cudaProfilerStart();
extern "C" cudaError_t cudaProfilerStop();
// NOLINTEND(readability-identifier-naming)

namespace driftgate::worker {
namespace {

using Event = std::unique_ptr<CUevent_st, decltype(&cudaEventDestroy)>;

Event make_event() {
  cudaEvent_t event = nullptr;
  check_cuda(cudaEventCreate(&event), "cudaEventCreate");
  return {event, cudaEventDestroy};
}

double nanoseconds_between(const Event& start, const Event& stop) {
  float milliseconds = 0;
  check_cuda(cudaEventElapsedTime(&milliseconds, start.get(), stop.get()), "cudaEventElapsedTime");
  return static_cast<double>(milliseconds) * 1e6;
}

class EventMark final : public Mark {
 public:
  explicit EventMark(cudaStream_t stream) {
    check_cuda(cudaEventRecord(event_.get(), stream), "cudaEventRecord");
  }

  double nanoseconds_since(const Mark& earlier) const override {
    check_cuda(cudaEventSynchronize(event_.get()), "cudaEventSynchronize");
    return nanoseconds_between(static_cast<const EventMark&>(earlier).event_, event_);
  }

 private:
  Event event_ = make_event();
};

cudaDeviceProp properties() {
  cudaDeviceProp out{};
  check_cuda(cudaGetDeviceProperties(&out, current_device()), "cudaGetDeviceProperties");
  return out;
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
    throw std::runtime_error("a call that a capture does not allow invalidated it");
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
  void enclose(const Work& work) {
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
    return nanoseconds_between(start_, stop_);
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

std::string CudaGpu::model() const { return properties().name; }

std::string CudaGpu::id() const {
  std::string digits;
  for (const char byte : properties().uuid.bytes) {
    for (const unsigned shift : {4U, 0U}) {
      digits += "0123456789abcdef"[(static_cast<unsigned char>(byte) >> shift) & 15U];
    }
  }
  return digits;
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

std::unique_ptr<Graph> CudaGpu::capture(const Work& work) {
  auto graph = std::make_unique<TimedGraph>(stream());
  graph->launch_with(record([&] { graph->enclose(work); }));
  return graph;
}

std::unique_ptr<Mark> CudaGpu::mark() { return std::make_unique<EventMark>(stream()); }

void CudaGpu::flush_cache() {
  if (!flush_buffer_) {
    // Twice the cache, whose replacement policy is not quite least-recently-used.
    flush_bytes_ = 2 * static_cast<std::size_t>(properties().l2CacheSize);
    flush_buffer_ = allocate_on_device(flush_bytes_);
  }
  check_cuda(cudaMemsetAsync(flush_buffer_.get(), 0, flush_bytes_, stream()), "cudaMemsetAsync");
}

double CudaGpu::clock_hz() {
  if (!clock_probe_) {
    clock_probe_ = std::make_unique<ClockProbe>();
  }
  return clock_probe_->hertz(stream());
}

Activity CudaGpu::trace(const Work& work) { return trace_activity(work); }

std::vector<double> CudaGpu::read_counters(const std::vector<std::string>& names,
                                           const Work& prepare, const Work& work) {
  return profile_range(names, prepare, work);
}

AllocatorUse CudaGpu::allocator_use(const Work& /*work*/) {
  throw GpuRefused("without libtorch there is no caching allocator");
}

void CudaGpu::push_range(const char* name) { nvtxRangePushA(name); }

void CudaGpu::pop_range() { nvtxRangePop(); }

void CudaGpu::profile(const Work& work) {
  check_cuda(cudaProfilerStart(), "cudaProfilerStart");
  work();
  check_cuda(cudaProfilerStop(), "cudaProfilerStop");
}

cudaStream_t CudaGpu::open_stream() {
  // Non-blocking, as libtorch's streams are, so that a stray launch is found in the same way.
  cudaStream_t stream = nullptr;
  check_cuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking),
             "cudaStreamCreateWithFlags");
  own_stream_.reset(stream);
  return stream;
}

CudaGpu::Launcher CudaGpu::record(const Work& work) {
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
