#include "runner/evidence_book.h"

#include <fmt/format.h>

#include <cmath>

#include "core/error.h"
#include "profile/names.h"

namespace driftgate::runner {
namespace {

using protocol::ReadingStatus;

/// Five digits are finer than any time repeats, and keep baselines readable.
double rounded(double nanoseconds) { return std::stod(fmt::format("{:.5g}", nanoseconds)); }

/// What a reading is divided by, to be for one sample of a dataset. A peak or a rate is not.
double divisor(const protocol::Reading& reading, const Metric& metric) {
  const bool adds_up = metric.unit.empty() ? metric.name.ends_with(".sum")
                                           : metric.unit != "%" && metric.name != "gpu.peak_bytes";
  return adds_up ? static_cast<double>(reading.samples) : 1;
}

/// `value`, which is the reading's own or one of its parts, as it is stored.
double figure(double value, const protocol::Reading& reading, const Metric& metric) {
  value /= divisor(reading, metric);
  return metric.kind == MetricKind::Time ? rounded(value) : value;
}

Measurement first_of(const protocol::Reading& reading, const Metric& metric) {
  Measurement out;
  out.metric = metric.name;
  out.unit = metric.unit;
  out.better = reading.better;
  out.kind = metric.kind;
  out.method = reading.method;
  out.calls = reading.calls;
  out.remark = reading.note;
  for (const auto& [by, parts] : reading.breakdowns) {
    Breakdown& named = out.breakdowns[by];
    for (const auto& [name, value] : parts) {
      named[by == kByKernel ? profile::kernel_name(name) : name] += figure(value, reading, metric);
    }
  }
  return out;
}

}  // namespace

void EvidenceBook::add(const protocol::Reading& reading) {
  const Metric& metric = metric_named(reading.metric);
  gate::Evidence& evidence = evidence_[metric.name];
  switch (reading.status) {
    case ReadingStatus::Measured:
      break;
    case ReadingStatus::Unavailable:
      evidence.unavailable = reading.note;
      return;
    case ReadingStatus::Disturbed:
      evidence.disturbed = reading.note;
      return;
    case ReadingStatus::Withdrawn:
      evidence.withdrawn = reading.note;
      return;
    default:
      evidence.failure = reading.note;
      return;
  }
  if (!std::isfinite(reading.value) || reading.value < 0) {
    throw Error(fmt::format("the worker measured {} as {}", reading.metric, reading.value));
  }
  if (!evidence.measurement) {
    evidence.measurement = first_of(reading, metric);
  }
  evidence.load = reading.load;
  Measurement& measurement = *evidence.measurement;
  measurement.samples.push_back(figure(reading.value, reading, metric));
  for (const auto& [name, nanoseconds] : reading.probes) {
    measurement.probes[name].push_back(rounded(nanoseconds));
  }
}

void EvidenceBook::add_ratio(const std::string& metric, double ratio) {
  if (auto& measurement = evidence_[metric].measurement;
      measurement && evidence_[metric].unpaired.empty()) {
    measurement->ratios.push_back(rounded(ratio));
  }
}

void EvidenceBook::add(const protocol::PassResult& result) {
  for (const protocol::Reading& reading : result.readings) {
    add(reading);
  }
  work_ = result.work;
  if (details_.kernels.empty()) {
    details_.kernels = result.details.kernels;
    for (KernelUse& kernel : details_.kernels) {
      kernel.name = profile::kernel_name(kernel.name);
    }
  }
  details_.iterations = result.details.iterations;
  if (details_.ranges.empty()) {
    details_.ranges = result.details.ranges;
  }
}

}  // namespace driftgate::runner
