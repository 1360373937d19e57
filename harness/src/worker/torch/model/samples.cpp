#include "worker/torch/model/samples.h"

#include <ATen/CPUGeneratorImpl.h>
#include <ATen/core/Tensor.h>
#include <ATen/ops/rand.h>
#include <ATen/ops/randint.h>

#include "core/error.h"
#include "worker/torch/model/archive.h"
#include "worker/torch/model/values.h"

namespace driftgate::model {
namespace {

c10::ScalarType type_named(const std::string& name) {
  auto type = c10::ScalarType::Byte;
  while (c10::toString(type) != name) {
    type = static_cast<c10::ScalarType>(static_cast<int>(type) + 1);
  }
  return type;
}

/// Uniform numbers on the CPU, because those are the same on every instruction set and device.
c10::IValue random_sample(const std::vector<RandomInput>& inputs) {
  const at::Generator generator = at::detail::createCPUGenerator(0);
  std::vector<c10::IValue> arguments;
  for (const RandomInput& input : inputs) {
    const c10::ScalarType type = type_named(input.type);
    // 0 and 1 will do for any index, mask or token.
    const at::Tensor tensor = c10::isFloatingType(type) ? at::rand(input.dims, generator, type)
                                                        : at::randint(type == at::kByte ? 256 : 2,
                                                                      input.dims, generator, type);
    arguments.emplace_back(input.channels_last ? tensor.contiguous(at::MemoryFormat::ChannelsLast)
                                               : tensor);
  }
  return c10::ivalue::Tuple::create(std::move(arguments));
}

std::vector<c10::IValue> samples_of_files(const std::vector<std::string>& files,
                                          c10::Device device) {
  std::vector<std::vector<c10::IValue>> rows;
  for (const std::string& file : files) {
    const c10::IValue data = load_data(file, device);
    const std::vector<c10::IValue> column =
        is_sequence(data) ? elements_of(data) : std::vector{data};
    if (column.empty()) {
      throw Error(file + " has no samples");
    }
    if (!rows.empty() && rows.size() != column.size()) {
      throw Error("each input file needs as many samples, but " + files.front() + " has " +
                  std::to_string(rows.size()) + " and " + file + " has " +
                  std::to_string(column.size()));
    }
    rows.resize(column.size());
    for (std::size_t i = 0; i < rows.size(); ++i) {
      rows[i].push_back(column[i]);
    }
  }
  std::vector<c10::IValue> samples;
  samples.reserve(rows.size());
  for (auto& row : rows) {
    samples.emplace_back(c10::ivalue::Tuple::create(std::move(row)));
  }
  return samples;
}

std::vector<c10::IValue> samples_of_dataset(const std::string& file, c10::Device device) {
  const c10::IValue data = load_data(file, device);
  // A tuple could be one sample's arguments as well as several samples.
  if (!data.isList() || data.toListRef().empty()) {
    throw Error(file + " holds " + outline(data) +
                ", but a dataset is a list of one or more samples, each a tuple of arguments.\n"
                "Save one with torch.save([(x1, y1), (x2, y2)], file)");
  }
  return elements_of(data);
}

}  // namespace

std::vector<c10::IValue> given_samples(const Model& model, c10::Device device) {
  if (!model.dataset.empty()) {
    return samples_of_dataset(model.dataset, device);
  }
  return model.tensor_files.empty() ? std::vector{random_sample(model.random)}
                                    : samples_of_files(model.tensor_files, device);
}

bool is_dataset(const Model& model, std::size_t samples) {
  return samples > 1 || !model.dataset.empty();
}

}  // namespace driftgate::model
