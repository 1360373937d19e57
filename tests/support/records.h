#pragma once

#include "core/measurement.h"

namespace driftgate::test {

inline Measurement measured(std::string_view name, std::vector<double> samples) {
  const Metric& metric = metric_named(name);
  Measurement out;
  out.metric = name;
  out.unit = metric.unit;
  out.kind = metric.kind;
  out.method = "some method";
  out.samples = std::move(samples);
  return out;
}

/// A complete, exact count.
inline Measurement count_of(double value, std::string_view name = "instructions") {
  return measured(name, {value, value, value});
}

/// A complete time, spread over half a percent.
inline Measurement time_of(double value) {
  Measurement out = measured("time", {});
  for (const double factor : {1.0, 1.002, 0.998, 1.001, 0.999, 1.003, 0.997, 1.0}) {
    out.samples.push_back(value * factor);
  }
  return out;
}

}  // namespace driftgate::test
