// The statements that counts.py also gives to torch.utils.benchmark.

#include <ATen/ATen.h>
#include <driftgate/driftgate.h>

#include <cstdlib>

namespace {

[[gnu::noinline]] void planted_work(long turns) {
  for (; turns > 0; --turns) {
    asm volatile("" : "+r"(turns));
  }
}

template <class Body>
void run_planted(driftgate::Bench& bench, Body body) {
  const char* text = std::getenv("PLANTED_TURNS");
  bench.run([&, turns = text == nullptr ? 0 : std::stol(text)] {
    if (turns != 0) {
      planted_work(turns);
    }
    return body();
  });
}

std::vector<driftgate::AxisValue> twenty_sizes() {
  std::vector<driftgate::AxisValue> sizes;
  for (int n = 1170; n < 1190; ++n) {
    sizes.emplace_back(n);
  }
  return sizes;
}

}  // namespace

DRIFTGATE_CASE("small") {
  const auto x = at::ones({4, 4});
  run_planted(bench, [&] { return x + 1; });
}

DRIFTGATE_CASE("large", driftgate::Options().axis("n", twenty_sizes())) {
  const auto x = at::ones({bench.axis("n"), 1024});
  run_planted(bench, [&] { return x.cumsum(1); });
}
