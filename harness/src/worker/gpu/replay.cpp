#include "worker/gpu/replay.h"

#include <cxxabi.h>

#include <bit>
#include <cmath>
#include <cstdlib>
#include <set>

#include "core/error.h"
#include "core/measurement.h"
#include "stats/estimators.h"
#include "stats/stopping.h"

namespace driftgate::worker {
namespace {

using protocol::ReadingStatus;

constexpr int kWarmUpCalls = 3;
/// Events resolve about half a microsecond, which is 0.1% of this.
constexpr double kSampleNs = 500e3;
constexpr double kMaxUnroll = 512;
/// Graphs of more nodes than this take long to build, and gain nothing.
constexpr double kMaxOperations = 4096;
constexpr double kWarmUpNs = 30e6;
/// The clock is checked this often, and the samples since the last check stand or fall with it.
constexpr double kBatchNs = 5e6;
constexpr double kThrottled = 0.75;
constexpr double kCoolingNs = 50e6;
constexpr int kMaxThrottledBatches = 40;

/// Takes one sample: nanoseconds of device time for each call.
using Sample = std::function<double()>;

[[noreturn]] void give_up_capturing(const Subject& subject, const std::string& reason) {
  subject.abandon(unmeasured("gpu.time", ReadingStatus::Uncapturable,
                             reason.substr(0, std::min<std::size_t>(reason.find('\n'), 200))));
  throw Error(reason);
}

std::unique_ptr<Graph> capture(const Subject& subject, std::uint64_t calls) {
  std::unique_ptr<Graph> graph;
  try {
    graph = subject.gpu->capture([&] { subject.body(calls); });
  } catch (const std::exception& error) {
    give_up_capturing(subject, error.what());
  }
  if (calls != 0 && graph->operations() == 0) {
    throw Error(
        "the body put no work on its stream, so its graph is empty; launch kernels on "
        "bench.stream()");
  }
  return graph;
}

/// Handles, workspaces and autotuning kernels of the first calls must stay out of a graph.
void warm_up(const Subject& subject, int calls) {
  for (int i = 0; i < calls; ++i) {
    subject.call();
  }
  subject.prepare();
  subject.finish();
}

/// A power of two, so that jitter in the estimate seldom changes it between processes.
std::uint64_t calls_per_sample(const Subject& subject, const Sample& one_call, double most) {
  if (subject.needs_preparing()) {
    return 1;
  }
  const double once = std::max(stats::median({one_call(), one_call(), one_call()}), 1.0);
  return std::bit_floor(static_cast<std::uint64_t>(
      std::clamp(std::exp2(std::ceil(std::log2(kSampleNs / once))), 1.0, std::max(most, 1.0))));
}

protocol::Reading sample_until_precise(const Subject& subject, const Sample& sample,
                                       const Clock& clock, const std::string& method) {
  const auto batch_of = [&](double duration) {
    std::vector<double> batch;
    for (const double end = clock() + duration; batch.empty() || clock() < end;) {
      subject.prepare();
      batch.push_back(sample());
      subject.alive();
    }
    return batch;
  };
  // The yardstick is this GPU's own best, not its rating, so that locked clocks are no throttling.
  double best_hz = subject.gpu->clock_hz();
  subject.next_turn(protocol::Phase::GpuWarmUp, true);
  batch_of(kWarmUpNs);

  stats::StoppingRule rule;
  std::vector<double> turns;
  std::vector<double> cycle_ns;
  for (int throttled = 0;
       subject.next_turn(protocol::Phase::GpuTime, rule.done()) || turns.empty();) {
    const double start = clock();
    const std::vector<double> batch = batch_of(kBatchNs);
    const double spent = (clock() - start) / static_cast<double>(batch.size());
    const double hz = subject.gpu->clock_hz();
    best_hz = std::max(best_hz, hz);
    if (hz >= kThrottled * best_hz) {
      turns.push_back(stats::trimmed(batch).mean);
      cycle_ns.push_back(1e9 / hz);
      for (const double value : batch) {
        rule.add(value, spent);
      }
    } else if (++throttled == kMaxThrottledBatches) {
      return unmeasured("gpu.time", ReadingStatus::Disturbed,
                        "the GPU keeps throttling, to " + std::to_string(std::lround(hz / 1e6)) +
                            " of " + std::to_string(std::lround(best_hz / 1e6)) +
                            " MHz; lock a clock that it can hold, with nvidia-smi -lgc");
    } else {
      for (const double end = clock() + kCoolingNs; clock() < end;) {
      }
    }
  }
  protocol::Reading reading = measured("gpu.time", rule.level(), subject.method(method));
  reading.turns = std::move(turns);
  reading.probes[kClockProbe] = stats::median(cycle_ns);
  return reading;
}

std::string demangled(const std::string& name) {
  const std::unique_ptr<char, void (*)(void*)> text(
      abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), std::free);
  return text ? text.get() : name;
}

}  // namespace

protocol::Reading replay_time(const Subject& subject, const Clock& clock) {
  warm_up(subject, kWarmUpCalls);
  std::unique_ptr<Graph> graph = capture(subject, 1);
  const std::uint64_t calls = calls_per_sample(
      subject, [&] { return graph->replay(); },
      std::min(kMaxUnroll, kMaxOperations / static_cast<double>(graph->operations())));
  if (calls > 1) {
    graph.reset();  // libtorch frees the stream's cuBLAS workspace with a graph: old one first.
    warm_up(subject, 1);
    graph = capture(subject, calls);
  }
  return sample_until_precise(
      subject, [&] { return graph->replay() / static_cast<double>(calls); }, clock, "graph");
}

protocol::Reading eager_time(const Subject& subject, const Clock& clock) {
  warm_up(subject, kWarmUpCalls);
  std::uint64_t calls = 1;
  const Sample sample = [&] {
    const auto start = subject.gpu->mark();
    subject.body(calls);
    subject.finish();  // Such a body may leave work on streams that it never joins.
    return subject.gpu->mark()->nanoseconds_since(*start) / static_cast<double>(calls);
  };
  calls = calls_per_sample(subject, sample, kMaxUnroll);
  return sample_until_precise(subject, sample, clock, "eager");
}

void check_capture_is_whole(const Subject& subject) {
  // Starting a capture may launch kernels of the framework's own. An empty capture shows which.
  const auto traced = [&](std::uint64_t calls) {
    warm_up(subject, 1);
    std::unique_ptr<Graph> graph;
    return subject.gpu->trace([&] { graph = capture(subject, calls); });
  };
  const Activity control = traced(0);
  const Activity activity = traced(1);
  std::multiset<std::string> expected;
  for (const Launch& launch : control.launches) {
    expected.insert(launch.kernel);
  }
  for (const Launch& launch : activity.launches) {
    if (expected.extract(launch.kernel).empty()) {
      throw Error("the kernel " + demangled(launch.kernel) +
                  " escaped the graph capture, so replays would leave it out; launch it on "
                  "bench.stream(), or on a stream that waits for that one");
    }
  }
  if (activity.copied_bytes > control.copied_bytes || activity.syncs > control.syncs) {
    give_up_capturing(subject, "it copies or waits outside its stream");
  }
}

}  // namespace driftgate::worker
