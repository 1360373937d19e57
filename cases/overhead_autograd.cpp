// What libtorch itself costs for a module or a small graph, forward and backward, on tiny tensors.

#include <driftgate/driftgate.h>
#include <torch/nn/modules/activation.h>
#include <torch/nn/modules/batchnorm.h>
#include <torch/nn/modules/conv.h>
#include <torch/nn/modules/linear.h>
#include <torch/nn/modules/normalization.h>
#include <torch/nn/modules/pooling.h>
#include <torch/nn/modules/rnn.h>

namespace nn = torch::nn;

namespace {

driftgate::Options both_passes() {
  return driftgate::Options().labels({"overhead"}).axis("pass", {"forward", "backward"});
}

/// The backward pass includes the forward one. Each call starts without gradients, so none adds to
/// an earlier call's.
template <class Forward>
void run_pass(driftgate::Bench& bench, const std::vector<torch::Tensor>& leaves, Forward forward) {
  if (bench.axis<std::string>("pass") == "forward") {
    bench.run(forward);
    return;
  }
  const auto gradient = torch::ones_like(forward());
  bench.run([&] {
    forward().backward(gradient);
    for (const torch::Tensor& leaf : leaves) {
      leaf.mutable_grad().reset();
    }
  });
}

torch::Tensor leaf(at::IntArrayRef shape) { return torch::ones(shape, torch::requires_grad()); }

template <class Module>
void run_module(driftgate::Bench& bench, Module module, std::size_t dimensions) {
  std::vector<torch::Tensor> leaves = module->parameters();
  const auto x = leaves.emplace_back(leaf(std::vector<std::int64_t>(dimensions, 4)));
  run_pass(bench, leaves, [&] {
    if constexpr (std::same_as<Module, nn::LSTM>) {
      return std::get<0>(module(x));
    } else {
      return module(x);
    }
  });
}

}  // namespace

DRIFTGATE_CASE("nn/batch_norm", both_passes()) { run_module(bench, nn::BatchNorm2d(4), 4); }
DRIFTGATE_CASE("nn/group_norm", both_passes()) { run_module(bench, nn::GroupNorm(2, 4), 4); }
DRIFTGATE_CASE("nn/layer_norm", both_passes()) {
  run_module(bench, nn::LayerNorm(nn::LayerNormOptions({4})), 4);
}
DRIFTGATE_CASE("nn/conv1d", both_passes()) { run_module(bench, nn::Conv1d(4, 4, 1), 3); }
DRIFTGATE_CASE("nn/conv2d", both_passes()) { run_module(bench, nn::Conv2d(4, 4, 1), 4); }
DRIFTGATE_CASE("nn/max_pool", both_passes()) { run_module(bench, nn::MaxPool2d(2), 4); }
DRIFTGATE_CASE("nn/linear", both_passes()) { run_module(bench, nn::Linear(4, 2), 4); }
DRIFTGATE_CASE("nn/lstm", both_passes()) { run_module(bench, nn::LSTM(4, 2), 3); }
DRIFTGATE_CASE("nn/relu", both_passes()) { run_module(bench, nn::ReLU(), 2); }
DRIFTGATE_CASE("nn/sigmoid", both_passes()) { run_module(bench, nn::Sigmoid(), 2); }

DRIFTGATE_CASE("training/simple", both_passes().threads({1, 2})) {
  const auto x = torch::ones({1});
  const std::vector weights{leaf({1}), leaf({1})};
  run_pass(bench, weights, [&] { return torch::relu(x * weights[0]) * weights[1]; });
}

DRIFTGATE_CASE("training/ensemble", both_passes().threads({1, 2})) {
  const auto x = torch::ones({1});
  const auto y = torch::ones({1});
  const std::vector weights{leaf({1}), leaf({1}), leaf({2})};
  run_pass(bench, weights, [&] {
    const auto both = torch::cat({torch::gelu(x * weights[0]), torch::prelu(y, weights[1])});
    return (both / both.norm()).dot(weights[2]);
  });
}
