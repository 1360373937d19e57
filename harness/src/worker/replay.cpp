#include "worker/replay.h"

#include <cmath>

#include "core/error.h"
#include "stats/estimators.h"

namespace driftgate::worker {
namespace {

constexpr int kWarmUpCalls = 3;
/// Events resolve about half a microsecond, which is 0.1% of this.
constexpr double kGraphNs = 500e3;
constexpr double kMaxUnroll = 512;
constexpr double kWarmUpNs = 50e6;
constexpr double kSamplingNs = 100e6;
constexpr std::size_t kMinReplays = 5;

std::unique_ptr<Graph> capture(const Subject& subject, std::uint64_t calls) {
  subject.prepare();
  subject.finish();
  std::unique_ptr<Graph> graph;
  try {
    graph = subject.gpu->capture([&] { subject.body(calls); });
  } catch (const std::exception& error) {
    throw Error(std::string("gpu.time: the body cannot be captured in a CUDA graph, as happens "
                            "when it synchronises or copies to the host: ") +
                error.what());
  }
  if (graph->operations() == 0) {
    throw Error("gpu.time: the body put no work on its stream; launch kernels on bench.stream()");
  }
  return graph;
}

/// The median nanoseconds of the replays that fit into `duration`.
double median_replay(const Subject& subject, Graph& graph, const Clock& clock, double duration) {
  std::vector<double> times;
  for (const double end = clock() + duration; times.size() < kMinReplays || clock() < end;) {
    subject.prepare();
    times.push_back(graph.replay());
    subject.alive();
  }
  return stats::median(times);
}

}  // namespace

protocol::Reading replay_time(const Subject& subject, const Clock& clock) {
  // Handles, workspaces and autotuning kernels of the first calls must stay out of the graph.
  for (int i = 0; i < kWarmUpCalls; ++i) {
    subject.call();
  }
  std::unique_ptr<Graph> graph = capture(subject, 1);
  double calls = 1;
  if (!subject.reset) {  // A reset step has to run between any two calls.
    // A power of two, so that jitter in the estimate seldom changes it between processes.
    const double once = std::max(median_replay(subject, *graph, clock, 0), 1.0);
    calls = std::clamp(std::exp2(std::ceil(std::log2(kGraphNs / once))), 1.0, kMaxUnroll);
  }
  if (calls > 1) {
    graph.reset();  // libtorch frees the stream's cuBLAS workspace with a graph: old one first.
    subject.call();
    graph = capture(subject, static_cast<std::uint64_t>(calls));
  }
  median_replay(subject, *graph, clock, kWarmUpNs);

  protocol::Reading reading;
  reading.metric = "gpu.time";
  reading.method = "graph";
  reading.value = median_replay(subject, *graph, clock, kSamplingNs) / calls;
  return reading;
}

}  // namespace driftgate::worker
