#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/outcome.h"

namespace driftgate::report {

/// The exit status that CTest shows as "Skipped".
inline constexpr int kSkipStatus = 77;

/// `<CTestMeasurement>` tags on one line, which CTest copies into its XML for CDash.
std::string ctest_measurements(const CaseOutcome& outcome);

struct CTestTest {
  std::string name;
  std::vector<std::string> command;
  std::vector<std::string> labels;
  bool on_gpu = false;
};

/// A test that only prints `message` and fails.
CTestTest failing_test(std::string name, const std::string& message,
                       std::vector<std::string> labels);

/// The script that declares these tests. It reads the variables `driftgate_serial` and
/// `driftgate_gpu_serial`.
std::string ctest_script(std::span<const CTestTest> tests);

}  // namespace driftgate::report
