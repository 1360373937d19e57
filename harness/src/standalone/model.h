#pragma once

#include <string>
#include <vector>

#include "standalone/source.h"
#include "worker/torch/model/model.h"

namespace driftgate::standalone {

/// As typed. Each list has been split at its separator.
struct ModelFlags {
  CaseFlags test;
  /// All but its `random` and `bundled`, which are made from the rest.
  model::Model model;
  std::vector<std::string> dims;
  std::vector<std::string> types;
  std::vector<std::string> memory_formats;
  std::string bundled;
};

/// These throw an Error for flags that make no sense together, or a file that is not there.
Source model_source(const ModelFlags& flags);
/// A program that writes the model's outputs, and is no case.
Source outputs_source(const ModelFlags& flags, const model::OutputRequest& request);

}  // namespace driftgate::standalone
