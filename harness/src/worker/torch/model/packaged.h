#pragma once

#include <torch/csrc/inductor/aoti_package/model_package_loader.h>

#include <memory>
#include <string>
#include <vector>

#include "worker/torch/model/archive.h"
#include "worker/torch/model/model.h"

namespace driftgate::model {

/// An AOTInductor package with its samples, as flat lists of tensors, on its device.
class PackagedModel {
 public:
  /// Until `trust_inputs`, each call checks its inputs. Without that, compiled code reads a tensor
  /// of the wrong shape past its end.
  PackagedModel(const Model& model, ModelFile file, c10::Device device);

  std::size_t size() const { return samples_.size(); }
  std::vector<at::Tensor> call(std::size_t sample) { return loader_->run(samples_[sample]); }

  void trust_inputs();

  c10::IValue arguments(std::size_t sample) const { return samples_[sample]; }
  std::string expects() const;

 private:
  void load(bool checking);

  std::string path_;
  ModelFile file_;
  bool on_gpu_;
  std::unique_ptr<torch::inductor::AOTIModelPackageLoader> loader_;
  std::size_t inputs_ = 0;
  std::vector<std::vector<at::Tensor>> samples_;
};

}  // namespace driftgate::model
