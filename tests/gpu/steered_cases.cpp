// Cases for a real GPU, with known costs, and faults that variables plant.

#include <driftgate/driftgate.h>

#include <chrono>

#include "gpu/kernels.h"
#include "support/knob.h"

namespace driftgate::test {
namespace {

using worker::check_cuda;

Options on_gpu() { return Options().device("cuda"); }

/// What a body does after its own kernel. FAULT names it.
class Fault {
 public:
  explicit Fault(cudaStream_t stream) : stream_(stream) {}

  void operator()() const {
    if (name_ == "delay") {
      const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(1);
      while (std::chrono::steady_clock::now() < end) {
      }
    } else if (name_ == "launch") {
      spin(stream_, 0);
    } else if (name_ == "sync") {
      check_cuda(cudaStreamSynchronize(stream_), "cudaStreamSynchronize");
    } else if (name_ == "copy") {
      std::uint64_t value = 0;
      check_cuda(cudaMemcpy(&value, word_.get(), sizeof value, cudaMemcpyDeviceToHost),
                 "cudaMemcpy");
    } else if (name_ == "stray_kernel") {
      spin(cudaStreamLegacy, 0);
    } else if (name_ == "stray_memset") {
      check_cuda(cudaMemsetAsync(word_.get(), 0, sizeof(std::uint64_t), cudaStreamLegacy),
                 "cudaMemsetAsync");
    }
  }

 private:
  cudaStream_t stream_;
  std::string name_ = text_knob("FAULT");
  worker::DeviceMemory word_ = worker::allocate_on_device(sizeof(std::uint64_t));
};

DRIFTGATE_CASE("steered", on_gpu()) {
  const Chain chain;
  const Fault fault(bench.stream());
  const auto steps = static_cast<int>(Chain::kUsualSteps * knob("PERCENT", 100) / 100);
  bench.run([&, stream = bench.stream()] {
    chain.launch(stream, steps);
    fault();
  });
}

DRIFTGATE_CASE("spin", on_gpu().caches({"warm", "cold"})) {
  bench.run([stream = bench.stream()] { spin(stream, 50'000); });
}

DRIFTGATE_CASE("chase", on_gpu().caches({"warm", "cold"})) {
  const Chase chase;
  bench.run([&, stream = bench.stream()] { chase.launch(stream); });
}

DRIFTGATE_CASE("elsewhere", on_gpu()) {
  bench.run([] { spin(cudaStreamLegacy, 1000); });
}

DRIFTGATE_CASE("ranges", on_gpu()) {
  bench.run([stream = bench.stream()] {
    DRIFTGATE_RANGE("outer");
    for (const std::uint64_t nanoseconds : {200'000, 400'000}) {
      DRIFTGATE_RANGE("inner");
      spin(stream, nanoseconds);
    }
  });
}

DRIFTGATE_CASE("streams", on_gpu()) {
  cudaStream_t side = nullptr;
  check_cuda(cudaStreamCreateWithFlags(&side, cudaStreamNonBlocking), "cudaStreamCreateWithFlags");
  const std::shared_ptr<void> own_stream(side, cudaStreamDestroy);
  cudaEvent_t event = nullptr;
  check_cuda(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "cudaEventCreateWithFlags");
  const std::shared_ptr<void> own_event(event, cudaEventDestroy);
  const auto follow = [&](cudaStream_t first, cudaStream_t second) {
    check_cuda(cudaEventRecord(event, first), "cudaEventRecord");
    check_cuda(cudaStreamWaitEvent(second, event), "cudaStreamWaitEvent");
  };
  bench.run([&, stream = bench.stream()] {
    follow(stream, side);
    spin(stream, 200'000);
    spin(side, 300'000);
    follow(side, stream);
  });
}

}  // namespace
}  // namespace driftgate::test
