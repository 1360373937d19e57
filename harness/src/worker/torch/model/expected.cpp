#include "worker/torch/model/expected.h"

#include <ATen/core/Tensor.h>
#include <ATen/ops/scalar_tensor.h>

#include <map>
#include <sstream>

#include "core/error.h"
#include "worker/torch/model/archive.h"
#include "worker/torch/model/samples.h"
#include "worker/torch/model/values.h"

namespace driftgate::model {
namespace {

/// Dense, and on the CPU.
at::Tensor plain(const at::Tensor& tensor) {
  return (tensor.is_quantized() ? tensor.dequantize() : tensor.to_dense()).cpu();
}

/// The index and values of the first element that is wrong, or "". Integers must be equal.
std::string wrong_element(const at::Tensor& got, const at::Tensor& wanted, const Model& model) {
  const bool rounds = got.is_floating_point() || got.is_complex();
  const at::Tensor wrong =
      rounds ? got.isclose(wanted, model.rtol, model.atol, /*equal_nan=*/true).logical_not()
             : got.ne(wanted);
  const auto count = wrong.count_nonzero().item<std::int64_t>();
  if (count == 0) {
    return "";
  }
  const auto first = wrong.flatten().to(at::kByte).argmax().item<std::int64_t>();
  std::vector<std::int64_t> index(got.sizes().size());
  for (std::int64_t axis = got.dim() - 1, rest = first; axis >= 0; rest /= got.size(axis--)) {
    index[static_cast<std::size_t>(axis)] = rest % got.size(axis);
  }
  std::ostringstream out;
  if (!index.empty()) {
    out << c10::IntArrayRef(index);
  }
  out << " is " << got.flatten()[first].item() << ", not " << wanted.flatten()[first].item() << " ("
      << count << " of " << got.numel() << " elements differ";
  if (rounds) {
    out << " by more than " << model.atol << " plus " << model.rtol << " times the saved value";
  }
  out << ")";
  return out.str();
}

std::string difference(const c10::IValue& got, const c10::IValue& wanted, const Model& model) {
  if (got.isDouble() && wanted.isDouble()) {
    return wrong_element(at::scalar_tensor(got.toDouble(), at::kDouble),
                         at::scalar_tensor(wanted.toDouble(), at::kDouble), model);
  }
  if (got.isTensor() && wanted.isTensor() && got.toTensor().sizes() == wanted.toTensor().sizes() &&
      got.toTensor().scalar_type() == wanted.toTensor().scalar_type()) {
    return wrong_element(plain(got.toTensor()), plain(wanted.toTensor()), model);
  }
  return !got.isTensor() && !wanted.isTensor() && got == wanted
             ? ""
             : " is " + outline(got) + ", not " + outline(wanted);
}

}  // namespace

Expected::Expected(const Model& model, std::size_t samples, bool flat)
    : model_(&model), flat_(flat) {
  if (model.expected.empty()) {
    return;
  }
  const c10::IValue saved = load_data(model.expected, c10::kCPU);
  if (!is_dataset(model, samples)) {
    outputs_ = {saved};
  } else if (saved.isList() && saved.toListRef().size() == samples) {
    outputs_ = elements_of(saved);
  } else {
    throw Error(model.expected + " holds " + outline(saved) + ", where a list of the outputs of " +
                std::to_string(samples) + " samples is needed; --save-outputs writes one");
  }
}

void Expected::check(std::size_t sample, const c10::IValue& output) const {
  if (outputs_.empty()) {
    return;
  }
  const auto fail = [&](const std::string& what) {
    return Error(
        "the answer is wrong: for sample " + std::to_string(sample) + ", output" + what +
        ".\nIf the model is meant to have changed, replace " + model_->expected +
        " with what `driftgate model --save-outputs` writes for the same model and inputs");
  };
  const std::vector<Leaf> got = leaves_of(output);
  const std::vector<Leaf> wanted = leaves_of(outputs_[sample]);
  std::map<std::string, const Leaf*> by_path;
  for (const Leaf& leaf : got) {
    by_path[leaf.path] = &leaf;
  }
  for (std::size_t i = 0; i < std::max(got.size(), wanted.size()); ++i) {
    if (got.size() != wanted.size() || (!flat_ && !by_path.contains(wanted[i].path))) {
      throw fail(" is " + outline(output) + ", not " + outline(outputs_[sample]));
    }
    const Leaf& leaf = flat_ ? got[i] : *by_path.at(wanted[i].path);
    if (const std::string what = difference(leaf.value, wanted[i].value, *model_); !what.empty()) {
      throw fail(wanted[i].path + what);
    }
  }
}

}  // namespace driftgate::model
