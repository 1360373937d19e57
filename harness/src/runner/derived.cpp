#include "runner/derived.h"

#include <algorithm>

namespace driftgate::runner {
namespace {

MetricOutcome derived(const MetricOutcome& time, std::string name, std::string unit, double value) {
  MetricOutcome out;
  out.machine = time.machine;
  out.verdict = Verdict::NotGated;
  Measurement& now = out.now.emplace();
  now.better = unit == "ns" ? Better::Lower : Better::Higher;
  now.metric = out.metric = std::move(name);
  now.unit = out.unit = std::move(unit);
  now.kind = MetricKind::Time;
  now.method = time.now ? time.now->method : "";
  now.samples = {value};
  return out;
}

}  // namespace

void add_derived_metrics(const EvidenceBook& book, std::vector<MetricOutcome>& metrics) {
  const auto timed = [&](const char* first, const char* second) {
    auto found = std::ranges::find(metrics, first, &MetricOutcome::metric);
    found =
        found != metrics.end() ? found : std::ranges::find(metrics, second, &MetricOutcome::metric);
    return found != metrics.end() ? *found : MetricOutcome{};
  };
  const MetricOutcome host = timed("time", "gpu.time");
  const MetricOutcome device = timed("gpu.time", "time");
  if (!device.now || device.now->value() <= 0) {
    return;
  }
  for (const auto& [kind, amount] : book.work()) {
    metrics.push_back(
        derived(device, "throughput." + kind, kind + "/s", amount / device.now->value() * 1e9));
  }
  for (const RangeUse& range : book.details().ranges) {
    metrics.push_back(derived(range.on_gpu ? device : host,
                              (range.on_gpu ? "gpu.range." : "range.") + range.name, "ns",
                              range.total));
  }
}

}  // namespace driftgate::runner
