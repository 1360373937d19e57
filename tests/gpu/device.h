#pragma once

#include "support/check.h"
#include "support/knob.h"
#include "support/sandbox.h"
#include "worker/backends.h"

namespace driftgate::test {

/// A project round a worker that uses the real GPU. Without one it skips the test, or fails it if
/// DRIFTGATE_REQUIRE has cuda.
struct OnDevice : Sandbox {
  explicit OnDevice(const std::string& metrics, const std::string& executable = STEERED_CASES)
      : Sandbox(executable) {
    environment["DRIFTGATE_METRICS"] = metrics;
    environment["DRIFTGATE_AGAINST"] = "none";  // A kept copy would see the same variables.
    try {
      worker::open_plain_gpu();
    } catch (const worker::GpuAbsent& absent) {
      INFO(absent.what());
      REQUIRE_THAT(text_knob("DRIFTGATE_REQUIRE"), !has("cuda"));
      SKIP(absent.what());
    }
  }

  /// One test's outcome, as `driftgate run --json` gives it, but with its metrics by name.
  Json outcome(const std::string& name, const std::string& before = "") const {
    const Ran ran = run(before + " driftgate run --json --case " + name);
    UNSCOPED_INFO(ran.output);
    Json out = Json::parse(ran.output).at(0);
    for (const Json& metric : Json(out.at("metrics"))) {
      out[metric.at("metric").get<std::string>()] = metric;
    }
    return out;
  }
};

inline double value(const Json& metric) { return metric.at("value").get<double>(); }

}  // namespace driftgate::test
