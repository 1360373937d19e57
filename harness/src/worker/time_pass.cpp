#include "worker/time_pass.h"

#include <limits>

#include "worker/probes.h"
#include "worker/replay.h"

namespace driftgate::worker {
namespace {

constexpr int kProbeRounds = 4;

double time_loop(const Subject& subject, detail::Loop loop, std::uint64_t calls,
                 const Clock& clock) {
  const double start = clock();
  loop(calls);
  subject.finish();
  return clock() - start;
}

protocol::Reading wall_time(const Subject& subject, const Clock& clock) {
  TimedBlock block = [&](std::uint64_t calls) {
    return time_loop(subject, subject.body, calls, clock);
  };
  if (subject.reset) {
    // Each call is timed alone, so the cost of reading the clock has to come off.
    double overhead = std::numeric_limits<double>::infinity();
    for (int i = 0; i < 100; ++i) {
      overhead = std::min(overhead, time_loop(subject, subject.empty, 1, clock));
    }
    block = [&subject, &clock, overhead](std::uint64_t calls) {
      double total = 0;
      for (; calls != 0; --calls) {
        subject.reset();
        subject.finish();
        total += std::max(time_loop(subject, subject.body, 1, clock) - overhead, 0.0);
      }
      return total;
    };
  }

  Probes probes;
  int rounds = 0;
  protocol::Reading reading;
  reading.metric = "time";
  reading.method = "wall";
  reading.value = fastest_block(block, clock, [&](double done) {
    subject.alive();
    if (done * kProbeRounds >= rounds + 1) {
      probes.sample(clock);
      ++rounds;
    }
  });
  reading.probes = probes.fastest();
  return reading;
}

}  // namespace

Readings time_pass(const Subject& subject, const protocol::RunPass& request, const Clock& clock) {
  Readings readings;
  subject.finish();
  if (wants(request, "time")) {
    readings.push_back(wall_time(subject, clock));
  }
  if (wants(request, "gpu.time")) {
    readings.push_back(replay_time(subject, clock));
  }
  return readings;
}

}  // namespace driftgate::worker
