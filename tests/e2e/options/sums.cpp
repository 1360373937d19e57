#include <driftgate/driftgate.h>

#include <numeric>
#include <vector>

namespace {

[[maybe_unused, gnu::noinline]] int sum_again(const std::vector<int>& values) {
  return std::accumulate(values.rbegin(), values.rend(), 0);
}

}  // namespace

DRIFTGATE_CASE("sum") {
  const std::vector<int> values(500, 1);
  bench.run([&] {
    driftgate::keep(values);
#ifdef CHECKED
    driftgate::keep(sum_again(values));
#endif
    return std::accumulate(values.begin(), values.end(), 0);
  });
}
