#include "gate/calibration.h"

namespace driftgate::gate {
namespace {

constexpr double kPower = 0.9;

void add_process(Measurement& to, const Measurement& from, std::size_t process, double factor) {
  const auto at = [&](const std::vector<double>& values) {
    return values[process % values.size()];
  };
  to.samples.push_back(factor * at(from.samples));
  if (!from.ratios.empty()) {
    to.ratios.push_back(factor * at(from.ratios));
  }
  for (const auto& [name, values] : from.probes) {
    to.probes[name].push_back(at(values));
  }
}

Verdict replay(const Measurement& recording, const Limits& limits, bool paired, std::size_t process,
               double slowdown) {
  Measurement baseline;
  baseline.kind = MetricKind::Time;
  Measurement now = baseline;
  while (!is_complete(baseline)) {
    add_process(baseline, recording, process++, 1);
  }
  for (;;) {
    add_process(now, recording, process++, 1 + slowdown);
    const Comparison comparison =
        paired ? compare_paired(&baseline, now, limits) : compare_stored(baseline, now, limits);
    if (comparison.settled) {
      return comparison.verdict;
    }
  }
}

}  // namespace

Calibration calibrate(const Measurement& recording, const Limits& limits, bool paired) {
  Calibration out;
  out.trials = recording.samples.size();
  const auto verdicts = [&](double slowdown) {
    std::map<Verdict, std::size_t> counts;
    for (std::size_t first = 0; first < out.trials; ++first) {
      ++counts[replay(recording, limits, paired, first, slowdown)];
    }
    return counts;
  };
  auto unchanged = verdicts(0);
  out.false_failures = unchanged[Verdict::Regressed] + unchanged[Verdict::Stale];
  out.inconclusive = unchanged[Verdict::Inconclusive];
  for (int percent = 1; percent <= 100 && !out.visible; percent += percent < 20 ? 1 : 5) {
    if (static_cast<double>(verdicts(percent / 100.0)[Verdict::Regressed]) >=
        kPower * static_cast<double>(out.trials)) {
      out.visible = percent / 100.0;
    }
  }
  return out;
}

}  // namespace driftgate::gate
