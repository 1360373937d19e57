#pragma once

#include <ATen/core/ivalue.h>

#include <vector>

#include "worker/torch/model/model.h"

namespace driftgate::model {

/// The outputs that a model is checked against.
class Expected {
 public:
  /// With `flat`, outputs are matched by their order alone: a package's have lost their nesting.
  Expected(const Model& model, std::size_t samples, bool flat);

  /// Throws an Error that names the first element which is not within the tolerance.
  void check(std::size_t sample, const c10::IValue& output) const;

 private:
  const Model* model_;
  bool flat_;
  std::vector<c10::IValue> outputs_;  ///< Empty if there is nothing to check against.
};

}  // namespace driftgate::model
