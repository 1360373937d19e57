#include "runner/forecast.h"

#include <ranges>

namespace driftgate::runner {
namespace {

/// Adds one more process, with the figures of an earlier one.
void repeat_process(Measurement& measurement, std::size_t earlier) {
  const auto repeat = [&](std::vector<double>& figures) {
    if (earlier < figures.size()) {
      figures.push_back(figures[earlier]);
    }
  };
  repeat(measurement.samples);
  repeat(measurement.ratios);
  for (std::vector<double>& probe : std::views::values(measurement.probes)) {
    repeat(probe);
  }
}

double seconds_for_one(const PhaseLoad& phase, const PhaseLoad& other) {
  const PhaseLoad& known = phase.done != 0 ? phase : other;
  return known.seconds / static_cast<double>(known.done);
}

}  // namespace

std::size_t processes_left(const gate::Expectation& expected, gate::Evidence evidence,
                           const WantsMore& wants_more) {
  if (!evidence.open()) {
    return 0;
  }
  std::size_t left = 0;
  if (!evidence.measurement) {
    // Without a method, this first figure is compared with no baseline, so any value will do.
    Measurement& first = evidence.measurement.emplace();
    first.metric = expected.metric->name;
    first.kind = expected.metric->kind;
    first.samples = {1};
    left = 1;
  }
  Measurement& measurement = *evidence.measurement;
  measurement.breakdowns.clear();  // They are large, and decide nothing.
  for (std::size_t earlier = 0; wants_more(expected, evidence); ++earlier, ++left) {
    repeat_process(measurement, earlier);
  }
  return left;
}

Activity next_activity(Activity::Phase phase, const PhaseLoad& timing, const PhaseLoad& counting) {
  const bool timed = phase == Activity::Phase::Timing;
  const PhaseLoad& own = timed ? timing : counting;
  const PhaseLoad& other = timed ? counting : timing;
  Activity next{.phase = phase, .process = own.done + 1, .processes = own.done + own.left};
  if (own.done + other.done != 0) {
    next.process_seconds = seconds_for_one(own, other);
    next.seconds_left = (seconds_for_one(own, other) * static_cast<double>(own.left)) +
                        (seconds_for_one(other, own) * static_cast<double>(other.left));
  }
  return next;
}

}  // namespace driftgate::runner
