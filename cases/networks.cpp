// Parts of real networks at their real sizes, which take tens of milliseconds a call on one core.

#include <ATen/ATen.h>
#include <c10/core/InferenceMode.h>
#include <driftgate/driftgate.h>

#include <cmath>
#include <optional>

using driftgate::Options;

namespace {

/// Scaled by the inputs of one output, so that activations stay near 1 from layer to layer.
at::Tensor random_weight(at::IntArrayRef shape, at::Device device) {
  const auto weight = at::randn(shape, device);
  return weight / std::sqrt(static_cast<double>(weight[0].numel()));
}

/// A convolution, and a batch normalisation as it is in inference.
class NormedConvolution {
 public:
  struct Shape {
    std::int64_t inputs;
    std::int64_t outputs;
    std::int64_t kernel = 3;
    std::int64_t stride = 1;
  };

  NormedConvolution(Shape shape, at::Device device)
      : shape_(shape),
        weight_(random_weight({shape.outputs, shape.inputs, shape.kernel, shape.kernel}, device)),
        scale_(at::rand({shape.outputs}, device) + 0.5),
        shift_(at::randn({shape.outputs}, device) / 10),
        mean_(at::randn({shape.outputs}, device) / 10),
        variance_(at::rand({shape.outputs}, device) + 0.5) {}

  at::Tensor operator()(const at::Tensor& x) const {
    return at::batch_norm(at::conv2d(x, weight_, {}, shape_.stride, shape_.kernel / 2), scale_,
                          shift_, mean_, variance_, /*training=*/false, /*momentum=*/0.1,
                          /*eps=*/1e-5, /*cudnn_enabled=*/true);
  }

 private:
  Shape shape_;
  at::Tensor weight_;
  at::Tensor scale_;
  at::Tensor shift_;
  at::Tensor mean_;
  at::Tensor variance_;
};

/// ResNet's basic block. One that adds channels also halves the image's height and width.
class ResidualBlock {
 public:
  ResidualBlock(std::int64_t inputs, std::int64_t outputs, at::Device device)
      : first_({.inputs = inputs, .outputs = outputs, .stride = inputs == outputs ? 1 : 2}, device),
        second_({.inputs = outputs, .outputs = outputs}, device) {
    if (inputs != outputs) {
      shortcut_ = NormedConvolution(
          {.inputs = inputs, .outputs = outputs, .kernel = 1, .stride = 2}, device);
    }
  }

  at::Tensor operator()(const at::Tensor& x) const {
    return second_(first_(x).relu_()).add_(shortcut_ ? (*shortcut_)(x) : x).relu_();
  }

 private:
  NormedConvolution first_;
  NormedConvolution second_;
  std::optional<NormedConvolution> shortcut_;
};

class Linear {
 public:
  Linear(std::int64_t inputs, std::int64_t outputs, at::Device device)
      : weight_(random_weight({outputs, inputs}, device)),
        bias_(at::randn({outputs}, device) / 10) {}

  at::Tensor operator()(const at::Tensor& x) const { return at::linear(x, weight_, bias_); }

 private:
  at::Tensor weight_;
  at::Tensor bias_;
};

class LayerNorm {
 public:
  LayerNorm(std::int64_t width, at::Device device)
      : scale_(at::ones({width}, device)), shift_(at::zeros({width}, device)) {}

  at::Tensor operator()(const at::Tensor& x) const {
    return at::layer_norm(x, scale_.sizes(), scale_, shift_);
  }

 private:
  at::Tensor scale_;
  at::Tensor shift_;
};

/// One encoder layer of BERT-base.
class EncoderLayer {
 public:
  static constexpr std::int64_t kWidth = 768;
  static constexpr std::int64_t kHeads = 12;

  explicit EncoderLayer(at::Device device)
      : project_in_(kWidth, 3 * kWidth, device),
        project_out_(kWidth, kWidth, device),
        widen_(kWidth, 4 * kWidth, device),
        narrow_(4 * kWidth, kWidth, device),
        after_attention_(kWidth, device),
        after_feed_forward_(kWidth, device) {}

  /// `x` is batch by tokens by kWidth.
  at::Tensor operator()(const at::Tensor& x) const {
    const auto attended = after_attention_(x + attention(x));
    return after_feed_forward_(attended + narrow_(at::gelu(widen_(attended))));
  }

 private:
  at::Tensor attention(const at::Tensor& x) const {
    // Query, key and value, each batch by heads by tokens by features.
    const auto parts = project_in_(x)
                           .view({x.size(0), x.size(1), 3, kHeads, kWidth / kHeads})
                           .permute({2, 0, 3, 1, 4})
                           .unbind();
    const auto mixed = at::scaled_dot_product_attention(parts[0], parts[1], parts[2]);
    return project_out_(mixed.transpose(1, 2).reshape_as(x));
  }

  Linear project_in_;
  Linear project_out_;
  Linear widen_;
  Linear narrow_;
  LayerNorm after_attention_;
  LayerNorm after_feed_forward_;
};

}  // namespace

// The second stage of ResNet-18, as it sees two images of 224 by 224 pixels.
DRIFTGATE_CASE("network/resnet_stage", Options().devices({"cpu", "cuda"})) {
  const c10::InferenceMode inference;
  const at::Device device(bench.device());
  const ResidualBlock first(64, 128, device);
  const ResidualBlock second(128, 128, device);
  const auto features = at::randn({2, 64, 56, 56}, device).relu_();
  bench.items(features.size(0));
  bench.run([&] { return second(first(features)); });
}

DRIFTGATE_CASE("network/transformer_layer", Options().devices({"cpu", "cuda"})) {
  const c10::InferenceMode inference;
  const at::Device device(bench.device());
  const EncoderLayer layer(device);
  const auto tokens = at::randn({1, 128, EncoderLayer::kWidth}, device);
  bench.items(tokens.size(1));
  bench.run([&] { return layer(tokens); });
}
