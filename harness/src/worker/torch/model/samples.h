#pragma once

#include <ATen/core/ivalue.h>

#include <vector>

#include "worker/torch/model/model.h"

namespace driftgate::model {

/// The samples that the model's flags give, without the bundled ones. Each is a tuple of arguments,
/// or whatever else a dataset has in its place.
std::vector<c10::IValue> given_samples(const Model& model, c10::Device device);

/// Whether the user thinks of these inputs as a list of samples, and not as one.
bool is_dataset(const Model& model, std::size_t samples);

}  // namespace driftgate::model
