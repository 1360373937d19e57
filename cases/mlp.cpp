// A small MLP: inference, and one whole step of training.

#include <ATen/ATen.h>
#include <c10/core/GradMode.h>
#include <driftgate/driftgate.h>

using driftgate::Options;

namespace {

constexpr std::int64_t kBatch = 32;

struct Mlp {
  std::vector<at::Tensor> parameters;
  at::Tensor inputs;
  at::Tensor labels;

  explicit Mlp(at::Device device)
      : parameters{at::randn({128, 64}, device) / 8, at::zeros({128}, device),
                   at::randn({10, 128}, device) / 11, at::zeros({10}, device)},
        inputs(at::randn({kBatch, 64}, device)),
        labels(at::randint(10, {kBatch}, at::device(device).dtype(at::kLong))) {}

  at::Tensor forward() const {
    const auto hidden = at::relu(at::linear(inputs, parameters[0], parameters[1]));
    return at::linear(hidden, parameters[2], parameters[3]);
  }
};

}  // namespace

DRIFTGATE_CASE("mlp/inference", Options().devices({"cpu", "cuda"})) {
  const c10::InferenceMode inference;
  const Mlp model(bench.device());
  bench.items(kBatch);
  bench.run([&] { return model.forward(); });
}

DRIFTGATE_CASE("mlp/training_step", Options().devices({"cpu", "cuda"})) {
  const Mlp model(bench.device());
  for (const at::Tensor& parameter : model.parameters) {
    parameter.set_requires_grad(true);
  }
  bench.items(kBatch);
  bench.run([&] {
    at::cross_entropy_loss(model.forward(), model.labels).backward();
    const c10::AutoGradMode no_grad(false);
    for (const at::Tensor& parameter : model.parameters) {
      parameter.sub_(parameter.grad(), 1e-4);
      parameter.mutable_grad().reset();
    }
  });
}
