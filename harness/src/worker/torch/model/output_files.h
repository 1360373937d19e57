#pragma once

#include <ATen/core/ivalue.h>

#include <vector>

#include "worker/torch/model/model.h"

namespace driftgate::model {

/// Writes and prints what `request` asks for, from the output of each sample.
void write_output_files(const OutputRequest& request, const std::vector<c10::IValue>& outputs,
                        bool as_dataset);

}  // namespace driftgate::model
