// Single operators on tensors of a realistic size, where the kernel is most of the cost.

#include <ATen/ATen.h>
#include <driftgate/driftgate.h>

using driftgate::Options;

namespace {

Options everywhere() { return Options().devices({"cpu", "cuda"}); }

at::Tensor random(const driftgate::Bench& bench, at::IntArrayRef shape) {
  return at::randn(shape, at::Device(bench.device()));
}

}  // namespace

DRIFTGATE_CASE("pointwise/gelu", everywhere()) {
  const auto x = random(bench, {256, 256});
  bench.bytes(2 * x.nbytes());
  bench.run([&] { return at::gelu(x); });
}

DRIFTGATE_CASE("linalg/mm", everywhere().axis("n", {16, 256})) {
  const auto n = bench.axis("n");
  const auto a = random(bench, {n, n});
  const auto b = random(bench, {n, n});
  bench.flops(2 * n * n * n);
  bench.run([&] { return at::mm(a, b); });
}

DRIFTGATE_CASE("conv/3x3", everywhere()) {
  const auto images = random(bench, {2, 16, 28, 28});
  const auto weights = random(bench, {32, 16, 3, 3});
  bench.items(images.size(0));
  bench.run([&] { return at::conv2d(images, weights, {}, 1, 1); });
}

DRIFTGATE_CASE("attention/causal", everywhere()) {
  const std::vector<std::int64_t> shape{1, 4, 64, 32};  // batch, heads, tokens, features
  const auto query = random(bench, shape);
  const auto key = random(bench, shape);
  const auto value = random(bench, shape);
  bench.items(shape[2]);
  bench.run([&] {
    return at::scaled_dot_product_attention(query, key, value, {}, 0, /*is_causal=*/true);
  });
}

DRIFTGATE_CASE("norm/layer", everywhere()) {
  const auto x = random(bench, {8, 256});
  bench.bytes(2 * x.nbytes());
  bench.run([&] { return at::layer_norm(x, {256}); });
}

DRIFTGATE_CASE("pointwise/sigmoid_in_parallel", Options().threads({1, 2})) {
  const auto x = random(bench, {512, 256});
  bench.bytes(2 * x.nbytes());
  bench.run([&] { return at::sigmoid(x); });
}
