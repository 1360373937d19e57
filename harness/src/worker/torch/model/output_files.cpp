#include "worker/torch/model/output_files.h"

#include <ATen/core/Formatting.h>
#include <ATen/core/Tensor.h>
#include <ATen/ops/scalar_tensor.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <map>

#include "core/error.h"
#include "worker/torch/model/archive.h"
#include "worker/torch/model/values.h"

namespace driftgate::model {
namespace {

using Columns = std::vector<std::pair<std::string, std::vector<c10::IValue>>>;

/// Each named output over all the samples that have it, in the order that they first appear.
Columns columns_of(const std::vector<c10::IValue>& outputs) {
  Columns columns;
  std::map<std::string, std::size_t> by_path;
  for (const c10::IValue& output : outputs) {
    for (const Leaf& leaf : leaves_of(output)) {
      const auto [entry, fresh] = by_path.try_emplace(leaf.path, columns.size());
      if (fresh) {
        columns.push_back(
            {output.isGenericDict() ? leaf.name.substr(1) : "output" + leaf.name, {}});
      }
      columns[entry->second].second.push_back(leaf.value);
    }
  }
  return columns;
}

Columns chosen_columns(Columns all, const std::vector<std::string>& names) {
  if (std::ranges::count(names, "*") != 0) {
    return all;
  }
  Columns chosen;
  for (const std::string& name : names) {
    if (const auto found = std::ranges::find(all, name, &Columns::value_type::first);
        found != all.end()) {
      chosen.push_back(*found);
    }
  }
  if (chosen.size() == names.size()) {
    return chosen;
  }
  if (!chosen.empty() || names.size() != all.size()) {
    std::string known;
    for (const auto& [name, values] : all) {
      known += " " + name;
    }
    throw Error("--output takes *, one new name for each output, or some of:" + known);
  }
  for (std::size_t i = 0; i < names.size(); ++i) {
    all[i].first = names[i];
  }
  return all;
}

/// With the fewest digits that read back as the same number.
template <class Number>
void write_numbers(const at::Tensor& tensor, std::ostream& out) {
  const at::Tensor flat = tensor.to(c10::CppTypeToScalarType<Number>::value).contiguous();
  std::array<char, 32> digits{};
  for (std::int64_t i = 0; i < flat.numel(); ++i) {
    const char* end =
        std::to_chars(digits.begin(), digits.end(), flat.const_data_ptr<Number>()[i]).ptr;
    out << (i == 0 ? "" : ",") << std::string_view(digits.data(), end);
  }
}

void write_text(const std::string& file, const std::vector<c10::IValue>& values) {
  std::ofstream out(file);
  for (const c10::IValue& value : values) {
    if (!value.isTensor()) {
      out << '\n' << value << '\n';
      continue;
    }
    const at::Tensor& stored = value.toTensor();
    const at::Tensor tensor =
        stored.is_complex() ? stored.contiguous().view(c10::toRealValueType(stored.scalar_type()))
        : stored.is_quantized() ? stored.dequantize()
                                : stored.to_dense();
    out << c10::Join(", ", tensor.sizes()) << '\n';
    if (tensor.scalar_type() == at::kDouble) {
      write_numbers<double>(tensor, out);
    } else if (tensor.is_floating_point()) {
      write_numbers<float>(tensor, out);
    } else {
      write_numbers<std::int64_t>(tensor, out);
    }
    out << '\n';
  }
  if (!out.flush()) {
    throw system_failure("cannot write " + file);
  }
}

}  // namespace

void write_output_files(const OutputRequest& request, const std::vector<c10::IValue>& outputs,
                        bool as_dataset) {
  const auto as_saved = [&](const std::vector<c10::IValue>& values) {
    return as_dataset ? list_of(values) : values.front();
  };
  std::map<std::string, std::vector<c10::IValue>> files;
  for (auto& [name, values] : chosen_columns(columns_of(outputs), request.names)) {
    std::ranges::replace(name, '/', '_');
    const auto file =
        std::filesystem::path(request.folder) / (name + (request.as_text ? ".txt" : ".pt"));
    if (!files.emplace(file, std::move(values)).second) {
      throw Error("two outputs would both be written to " + file.string() +
                  "; give each a name with --output");
    }
  }
  for (const auto& [file, values] : files) {
    request.as_text ? write_text(file, values) : save_data(file, as_saved(values));
  }
  if (!request.saved.empty()) {
    save_data(request.saved, as_saved(outputs));
  }
  for (std::size_t i = 0; request.print && i < outputs.size(); ++i) {
    std::cout << outputs[i] << '\n';
  }
}

}  // namespace driftgate::model
