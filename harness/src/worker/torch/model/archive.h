#pragma once

#include <ATen/core/ivalue.h>

#include <cstdint>
#include <string>

namespace driftgate::model {

/// What a model's file holds, found without running any of it.
struct ModelFile {
  bool is_package = false;  ///< AOTInductor's. Otherwise TorchScript.
  std::string name;         ///< Of the package's model.
  std::string device;       ///< That the package was compiled for, if it says.
};

/// For any other file, throws an Error that says what it is and how to make the right one.
ModelFile identify_model(const std::string& file);

/// What torch.save wrote, with its tensors on `device`. They are read one at a time, so the file
/// is never in memory twice.
c10::IValue load_data(const std::string& file, c10::Device device);
void save_data(const std::string& file, const c10::IValue& value);

/// The cause of a libtorch exception, without its traces.
std::string cause_of(const std::exception& error);

}  // namespace driftgate::model
