#include <driftgate/driftgate.h>

#ifndef TESTS
#define TESTS 1
#endif

namespace {

std::vector<driftgate::AxisValue> numbers() {
  std::vector<driftgate::AxisValue> all;
  all.reserve(TESTS);
  for (int number = 0; number < TESTS; ++number) {
    all.emplace_back(number);
  }
  return all;
}

}  // namespace

DRIFTGATE_CASE("many", driftgate::Options().axis("n", numbers())) {
  bench.run([size = bench.axis<std::size_t>("n")] { return std::vector<char>(size + 1); });
}
