#pragma once

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

namespace driftgate::test {

inline auto has(const std::string& text) { return Catch::Matchers::ContainsSubstring(text); }

inline auto near(double value, double tolerance = 1e-9) {
  return Catch::Matchers::WithinAbs(value, tolerance);
}

}  // namespace driftgate::test
