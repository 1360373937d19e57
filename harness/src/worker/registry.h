#pragma once

#include <driftgate/driftgate.h>

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/case_spec.h"

namespace driftgate::worker {

/// One test, ready to run.
struct Case {
  CaseSpec spec;
  std::map<std::string, AxisValue> axes;
  void (*function)(Bench&) = nullptr;
  void (*reset)() = nullptr;
};

/// Every DRIFTGATE_CASE in the process.
std::span<const detail::Registration> registrations();

/// One Case for each combination of axis values, with unique, printable names. A bad declaration
/// gives a Case with a `problem`, so that it fails alone. No setup runs.
/// With a `wanted` name, most other tests are left out, which saves a worker the time to make them.
std::vector<Case> expand(std::span<const detail::Registration> registered,
                         std::string_view wanted = {});

}  // namespace driftgate::worker
