#include "worker/time_pass.h"

#include <limits>

#include "worker/gpu/replay.h"
#include "worker/gpu/tracing.h"
#include "worker/load.h"
#include "worker/pmu.h"
#include "worker/probes.h"
#include "worker/ranges.h"

namespace driftgate::worker {
namespace {

/// That probe evicts the caches, so it runs seldom.
constexpr int kMemoryProbes = 4;
constexpr double kPerfEventNs = 10e6;

double time_loop(const Subject& subject, detail::Loop loop, std::uint64_t calls,
                 const Clock& clock) {
  const double start = clock();
  loop(calls);
  subject.finish();
  return clock() - start;
}

/// Keeps the core busy for `planted` times as long again as `block` took.
TimedBlock slowed(TimedBlock block, double planted, const Clock& clock) {
  return [block = std::move(block), planted, &clock](std::uint64_t calls) {
    const double took = block(calls);
    const double start = clock();
    double extra = 0;
    while (extra < planted * took) {
      extra = clock() - start;
    }
    return took + extra;
  };
}

TimedBlock timed_block(const Subject& subject, const Clock& clock) {
  TimedBlock block = [&](std::uint64_t calls) {
    return time_loop(subject, subject.body, calls, clock);
  };
  if (subject.needs_preparing()) {
    // Each call is timed alone, so the cost of reading the clock has to come off.
    double overhead = std::numeric_limits<double>::infinity();
    for (int i = 0; i < 100; ++i) {
      overhead = std::min(overhead, time_loop(subject, subject.empty, 1, clock));
    }
    block = [&subject, &clock, overhead](std::uint64_t calls) {
      double total = 0;
      const detail::Loop one = subject.samples == 1 ? subject.body : subject.sample;
      for (calls *= subject.samples; calls != 0; --calls) {
        subject.prepare();
        subject.finish();
        total += std::max(time_loop(subject, one, 1, clock) - overhead, 0.0);
        subject.between_samples();
      }
      return total;
    };
  }
  return block;
}

protocol::Reading scheduled_time(const Subject& subject, const protocol::Schedule& schedule,
                                 const Clock& clock) {
  const TimedBlock block = timed_block(subject, clock);
  protocol::Reading reading = measured("time", 0, subject.method("wall, mean of iterations"));
  subject.follow(schedule, [&] {
    reading.value += reading.turns.emplace_back(block(1)) / schedule.iterations;
  });
  return reading;
}

protocol::Reading wall_time(const Subject& subject, double planted, const Clock& clock) {
  Probes probes(subject.is_large);
  Sampler sampler(slowed(timed_block(subject, clock), planted, clock), clock);
  while (subject.next_turn(protocol::Phase::WarmUp, sampler.is_warm())) {
    sampler.warm_up();
    subject.alive();
  }

  const LoadMeter load;
  protocol::Reading reading = measured("time", 0, subject.method("wall"));
  int rounds = 0;
  while (subject.next_turn(protocol::Phase::Time, sampler.done() == 1)) {
    reading.turns.push_back(sampler.take_turn(subject.alive));
    probes.time_compute(clock);
    if (sampler.done() * kMemoryProbes >= rounds + 1) {
      probes.time_memory(clock);
      ++rounds;
    }
  }
  if (rounds == 0) {
    probes.time_memory(clock);  // The other side of a pair has cut the sampling short.
  }
  // Disturbances only ever add time, so the fastest block is the steadiest figure of one process.
  reading.value = std::ranges::min(reading.turns);
  std::tie(reading.own_load, reading.load) = load.own_and_others();
  reading.probes = probes.fastest();
  return reading;
}

}  // namespace

protocol::PassResult time_pass(const Subject& subject, const protocol::RunPass& request,
                               const Clock& clock) {
  subject.next_turn(protocol::Phase::Ready, true);
  // Lazy initialisation belongs to no figure, so the first call is free to look for ranges.
  subject.prepare();
  const double start = clock();
  const bool has_ranges = announce_ranges(subject.gpu, [&] { subject.body(1); });
  subject.finish();
  double call_ns = clock() - start;
  subject.alive();

  protocol::PassResult result;
  if (request.schedule.iterations != 0) {
    result.details.iterations =
        result.readings.emplace_back(scheduled_time(subject, request.schedule, clock)).turns;
    return result;
  }
  if (wants(request, "time")) {
    const double nanoseconds =
        result.readings.emplace_back(wall_time(subject, request.planted, clock)).value;
    call_ns = subject.needs_preparing() ? std::max(nanoseconds, kPerfEventNs / 16) : nanoseconds;
  }
  if (wants(request, "gpu.time")) {
    result.readings.push_back(request.eager ? eager_time(subject, clock)
                                            : replay_time(subject, clock));
  }
  if (request.explain && has_ranges) {
    result.details.ranges = time_ranges(subject, clock);
  }
  if (subject.gpu != nullptr) {
    trace_gpu(subject, request, result);
  } else {
    const auto calls = static_cast<std::uint64_t>(1 + (kPerfEventNs / std::max(call_ns, 1.0)));
    std::ranges::move(read_perf_events(subject, request, hardware_events(), calls),
                      std::back_inserter(result.readings));
  }
  return result;
}

}  // namespace driftgate::worker
