// One transformer block in bf16: inference with named ranges, and a whole step of training.

#include <ATen/ATen.h>
#include <c10/core/GradMode.h>
#include <driftgate/driftgate.h>

#include <cmath>

using driftgate::Options;

namespace {

constexpr std::int64_t kBatch = 8;
constexpr std::int64_t kTokens = 1024;
constexpr std::int64_t kHeads = 16;
constexpr std::int64_t kWidth = 1024;

at::Tensor random(at::IntArrayRef shape) {
  return at::randn(shape, at::device(at::kCUDA).dtype(at::kBFloat16));
}

at::Tensor weight(std::int64_t outputs, std::int64_t inputs) {
  return random({outputs, inputs}) / std::sqrt(static_cast<double>(inputs));
}

struct Block {
  at::Tensor project_in = weight(3 * kWidth, kWidth);
  at::Tensor project_out = weight(kWidth, kWidth);
  at::Tensor widen = weight(4 * kWidth, kWidth);
  at::Tensor narrow = weight(kWidth, 4 * kWidth);

  at::Tensor attention(const at::Tensor& x) const {
    DRIFTGATE_RANGE("attention");
    const auto parts = at::linear(at::layer_norm(x, {kWidth}), project_in)
                           .view({kBatch, kTokens, 3, kHeads, kWidth / kHeads})
                           .permute({2, 0, 3, 1, 4})
                           .unbind();
    const auto mixed =
        at::scaled_dot_product_attention(parts[0], parts[1], parts[2], {}, 0, /*is_causal=*/true);
    return x + at::linear(mixed.transpose(1, 2).reshape_as(x), project_out);
  }

  at::Tensor feed_forward(const at::Tensor& x) const {
    DRIFTGATE_RANGE("feed_forward");
    return x + at::linear(at::gelu(at::linear(at::layer_norm(x, {kWidth}), widen)), narrow);
  }
};

}  // namespace

DRIFTGATE_CASE("gpu/transformer/inference", Options().device("cuda")) {
  const c10::InferenceMode inference;
  const Block block;
  const auto x = random({kBatch, kTokens, kWidth});
  bench.items(kBatch * kTokens);
  bench.run([&] { return block.feed_forward(block.attention(x)); });
}

DRIFTGATE_CASE("gpu/transformer/training_step", Options().device("cuda")) {
  const Block block;
  const std::vector parameters{block.project_in, block.project_out, block.widen, block.narrow};
  for (const at::Tensor& parameter : parameters) {
    parameter.set_requires_grad(true);
  }
  const auto x = random({kBatch, kTokens, kWidth});
  const auto target = random({kBatch, kTokens, kWidth});
  bench.items(kBatch * kTokens);
  bench.run([&] {
    const auto hidden = at::dropout(block.attention(x), 0.1, /*train=*/true);
    at::mse_loss(block.feed_forward(hidden), target).backward();
    const c10::AutoGradMode no_grad(false);
    for (const at::Tensor& parameter : parameters) {
      parameter.sub_(parameter.grad(), 1e-4);
      parameter.mutable_grad().reset();
    }
  });
}
