#pragma once

#include "support/check.h"
#include "support/sandbox.h"

namespace driftgate::test {

/// The hard cases, with every count and no time.
struct HardProject : Sandbox {
  HardProject() : Sandbox(HARD_WORKER) {
    environment["DRIFTGATE_METRICS"] =
        "instructions,allocations,allocated_bytes,syscalls,first_call_instructions";
  }

  /// One metric's record, from a run without a baseline.
  Json record(const std::string& name, const std::string& metric = "instructions",
              const std::string& variables = "") const {
    return measure(name, variables).at(metric);
  }

  double instructions(const std::string& name, const std::string& variables = "") const {
    return record(name, "instructions", variables)["value"].get<double>();
  }

  /// Records a baseline, sees it pass, and gates with `variables` set.
  Ran gate_after(const std::string& name, const std::string& variables = "CHANGED=1") const {
    must("driftgate baseline refresh --case " + name);
    CHECK_THAT(gate(name).output, has(name + ": pass"));
    return gate(name, variables);
  }
};

}  // namespace driftgate::test
