// Operators at sizes that load a data-centre GPU, each with a different bottleneck.

#include <ATen/ATen.h>
#include <c10/core/Event.h>
#include <c10/core/StreamGuard.h>
#include <c10/cuda/CUDAStream.h>
#include <driftgate/driftgate.h>

namespace {

driftgate::Options on_gpu() { return driftgate::Options().device("cuda"); }

at::Tensor random(at::IntArrayRef shape, at::ScalarType type = at::kBFloat16) {
  return at::randn(shape, at::device(at::kCUDA).dtype(type));
}

}  // namespace

// Launch-bound: `time` is the host's dispatch, and `gpu.time` is what a graph would leave of it.
DRIFTGATE_CASE("gpu/launch/chain", on_gpu()) {
  constexpr int kLaunches = 32;
  const auto x = random({256}, at::kFloat);
  bench.items(kLaunches);
  bench.run([&] {
    at::Tensor y = x;
    for (int i = 0; i < kLaunches; ++i) {
      y = y + x;
    }
    return y;
  });
}

// Bandwidth-bound. The three small tensors fit into the L2 cache together; no large one does.
DRIFTGATE_CASE("gpu/bandwidth/add", on_gpu().axis("mib", {4, 256}).caches({"warm", "cold"})) {
  const std::int64_t count = bench.axis("mib") * 1024 * 1024 / 4;
  const auto a = random({count}, at::kFloat);
  const auto b = random({count}, at::kFloat);
  bench.bytes(3 * a.nbytes());
  bench.run([&] { return a + b; });
}

DRIFTGATE_CASE("gpu/softmax/vocabulary", on_gpu()) {
  const auto logits = random({2048, 32768});
  bench.bytes(2 * logits.nbytes());
  bench.run([&] { return at::softmax(logits, -1); });
}

DRIFTGATE_CASE("gpu/gemm/bf16", on_gpu().axis("n", {1024, 4096})) {
  const auto n = bench.axis("n");
  const auto a = random({n, n});
  const auto b = random({n, n});
  bench.flops(2 * n * n * n);
  bench.run([&] { return at::mm(a, b); });
}

DRIFTGATE_CASE("gpu/attention/causal", on_gpu()) {
  const std::vector<std::int64_t> shape{4, 16, 2048, 128};  // batch, heads, tokens, features
  const auto query = random(shape);
  const auto key = random(shape);
  const auto value = random(shape);
  bench.flops(2 * query.numel() * shape[2]);  // Two products, each of which the mask halves.
  bench.run([&] {
    return at::scaled_dot_product_attention(query, key, value, {}, 0, /*is_causal=*/true);
  });
}

DRIFTGATE_CASE("gpu/conv/3x3", on_gpu()) {
  const auto images = random({64, 128, 56, 56}).contiguous(at::MemoryFormat::ChannelsLast);
  const auto weights = random({128, 128, 3, 3}).contiguous(at::MemoryFormat::ChannelsLast);
  bench.flops(2 * images.numel() * weights[0].numel());
  bench.run([&] { return at::conv2d(images, weights, {}, 1, 1); });
}

// A side stream starts from the case's stream and joins it again, so one graph holds both.
DRIFTGATE_CASE("gpu/streams/fork_join", on_gpu()) {
  const auto matrix = random({1024, 1024});
  const auto activations = random({4096, 4096});
  auto product = at::empty_like(matrix);
  auto activated = at::empty_like(activations);
  const c10::Stream stream = c10::cuda::getCurrentCUDAStream();
  const c10::Stream side = c10::cuda::getStreamFromPool();
  c10::Event forked(at::kCUDA);
  c10::Event joined(at::kCUDA);
  bench.run([&] {
    forked.record(stream);
    forked.block(side);
    {
      const c10::StreamGuard on_side(side);
      at::gelu_out(activated, activations);
    }
    at::mm_out(product, matrix, matrix);
    joined.record(side);
    joined.block(stream);
  });
}

// The host must learn the size of the result, so no graph can hold this: it is timed eagerly.
DRIFTGATE_CASE("gpu/select/nonzero", on_gpu()) {
  const auto mask = random({4096, 4096}) > 1;
  bench.items(mask.numel());
  bench.run([&] { return at::nonzero(mask); });
}
