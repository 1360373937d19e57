#include "report/ctest.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace driftgate::report {
namespace {

/// A CMake bracket argument, in which nothing is special.
std::string literal(const std::string& text) {
  std::string equals = "=";
  while (text.contains("]" + equals)) {
    equals += '=';
  }
  return fmt::format("[{0}[{1}]{0}]", equals, text);
}

std::string tag(std::string_view type, std::string_view name, std::string_view value) {
  return fmt::format(R"(<CTestMeasurement type="{}" name="{}">{}</CTestMeasurement>)", type, name,
                     value);
}

}  // namespace

std::string ctest_measurements(const CaseOutcome& outcome) {
  std::string out = tag("text/string", "verdict", name_of(outcome.verdict));
  for (const MetricOutcome& metric : outcome.metrics) {
    if (metric.now && !is_range(metric.metric)) {
      out += tag("numeric/double", metric.metric, fmt::format("{:.12g}", metric.now->value()));
    }
  }
  return out + "\n";
}

CTestTest failing_test(std::string name, const std::string& message,
                       std::vector<std::string> labels) {
  return {std::move(name),
          {"/bin/sh", "-c", R"(printf '%s\n' "$0"; exit 2)", "error: " + message},
          std::move(labels)};
}

std::string ctest_script(std::span<const CTestTest> tests) {
  std::string out;
  for (const CTestTest& test : tests) {
    out += "add_test(" + literal(test.name);
    for (const std::string& argument : test.command) {
      out += " " + literal(argument);
    }
    // No CTest timeout: it would count the wait for the machine lock, and driftgate has its own.
    out += fmt::format(
        ")\nset_tests_properties({} PROPERTIES SKIP_RETURN_CODE {} TIMEOUT 0 "
        "FIXTURES_REQUIRED driftgate {} LABELS {})\n",
        literal(test.name), kSkipStatus,
        test.on_gpu ? "RUN_SERIAL ${driftgate_gpu_serial} RESOURCE_GROUPS gpus:1"
                    : "RUN_SERIAL ${driftgate_serial}",
        literal(fmt::to_string(fmt::join(test.labels, ";"))));
  }
  return out;
}

}  // namespace driftgate::report
