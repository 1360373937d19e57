#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/json.h"
#include "support/shell.h"

namespace driftgate::test {

/// A project as CMake would leave it, round a worker that is already built.
class Sandbox : public Shell {
 public:
  explicit Sandbox(const std::string& worker);

  /// Gates one test as ctest does. `before` may set variables.
  Ran gate(const std::string& name, const std::string& before = "") const;

  /// Gates these tests as one ctest run does. Returns what its cleanup fixture says.
  Ran gate_all(const std::vector<std::string>& names, const std::string& variables = "") const;

  /// Each metric's record and "value", from a run without a baseline.
  std::map<std::string, Json> measure(const std::string& name,
                                      const std::string& before = "") const;

  /// The name and content of every baseline file.
  std::map<std::string, std::string> baselines() const;

  /// The one baseline file of a case that holds its counts.
  std::filesystem::path count_file(const std::string& name) const;

 private:
  std::string worker_;
};

/// What the scripted worker does for one case.
struct Scripted {
  /// For each metric, the figure that each process reports in turn, round and round. "load" goes
  /// with the time.
  std::map<std::string, std::vector<double>> figures = {{"time", {1000}},
                                                        {"gpu.time", {500}},
                                                        {"instructions", {10'000}},
                                                        {"syscalls", {0}},
                                                        {"first_call_instructions", {30'000}},
                                                        {"allocations", {20}},
                                                        {"allocated_bytes", {4000}}};
  /// "device", "gpu_model", "unmeasurable", "compiler", "threads", "threshold", "probe",
  /// "unavailable" (a metric), "omit" (a metric), "fail" (a message), "hang", "metrics" (its
  /// choice, with commas), "late_counter" (one that its setup loads), "milliseconds" (of a pass)
  /// and "described_in" (a file that notes each description).
  std::map<std::string, std::string> facts = {};

  Scripted& with(const std::string& metric, std::vector<double> values) {
    figures[metric] = std::move(values);
    return *this;
  }

  Scripted& where(const std::string& fact, std::string value) {
    facts[fact] = std::move(value);
    return *this;
  }
};

class ScriptedSandbox : public Sandbox {
 public:
  ScriptedSandbox() : Sandbox(SCRIPTED_WORKER) { environment["DRIFTGATE_AGAINST"] = "none"; }

  /// Replaces all cases, and empties the log.
  void script(const std::map<std::string, Scripted>& cases) const;

  /// A line as each pass begins and ends: "begin time", "end count".
  std::vector<std::string> log() const;

  /// How many passes of a kind, "time" or "count", the log has.
  long passes(const std::string& kind) const;
};

}  // namespace driftgate::test
