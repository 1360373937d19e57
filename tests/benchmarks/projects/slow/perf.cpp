// A body of about two seconds a call.

#include <ATen/ATen.h>
#include <driftgate/driftgate.h>

DRIFTGATE_CASE("slow") {
  const auto images = at::randn({128, 64, 56, 56});
  const auto weight = at::randn({64, 64, 3, 3}) / 24;
  bench.run([&] {
    at::Tensor x = images;
    for (int layer = 0; layer < 4; ++layer) {
      x = at::relu(at::conv2d(x, weight, {}, 1, 1));
    }
    return x;
  });
}
