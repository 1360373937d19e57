#pragma once

#include <torch/csrc/jit/api/module.h>

#include <string>
#include <vector>

#include "worker/torch/model/model.h"

namespace driftgate::model {

/// A TorchScript module with its samples on its device.
class ScriptedModel {
 public:
  ScriptedModel(const Model& model, c10::Device device);

  std::size_t size() const { return samples_.size(); }
  c10::IValue call(std::size_t sample) { return module_.forward(samples_[sample]); }

  /// Lets the interpreter profile and optimise the graph, so that the outputs which are checked
  /// come from the code that is timed.
  void warm_up();

  c10::IValue arguments(std::size_t sample) const;
  std::string expects() const;

 private:
  std::vector<c10::IValue> bundled_samples(const Model& model);
  std::vector<c10::IValue> bound(const c10::IValue& sample, const std::vector<std::string>& names,
                                 c10::Device device) const;
  const c10::FunctionSchema& schema() const;

  torch::jit::Module module_;
  std::vector<std::vector<c10::IValue>> samples_;
};

}  // namespace driftgate::model
