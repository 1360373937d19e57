#include "standalone/model.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>

#include "core/error.h"
#include "core/text.h"

namespace driftgate::standalone {
namespace {

namespace fs = std::filesystem;

constexpr double kMaxElements = 1e10;

/// As users spell them, and as c10::ScalarType does.
constexpr std::array<std::pair<std::string_view, const char*>, 17> kTypes{{{"float", "Float"},
                                                                           {"float32", "Float"},
                                                                           {"double", "Double"},
                                                                           {"float64", "Double"},
                                                                           {"half", "Half"},
                                                                           {"float16", "Half"},
                                                                           {"bfloat16", "BFloat16"},
                                                                           {"uint8_t", "Byte"},
                                                                           {"uint8", "Byte"},
                                                                           {"int8", "Char"},
                                                                           {"int16", "Short"},
                                                                           {"int", "Int"},
                                                                           {"int32", "Int"},
                                                                           {"int64", "Long"},
                                                                           {"int64_t", "Long"},
                                                                           {"long", "Long"},
                                                                           {"bool", "Bool"}}};

template <class Number>
std::optional<Number> whole_number(const std::string& text) {
  Number number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number)
                                                                  : std::nullopt;
}

std::vector<std::int64_t> dims_in(const std::string& text) {
  std::vector<std::int64_t> dims;
  double elements = 1;
  for (const std::string& word : split(text, ',')) {
    dims.push_back(whole_number<std::int64_t>(word).value_or(-1));
    elements *= static_cast<double>(dims.back());
    if (dims.back() < 0) {
      throw Error(fmt::format(
          "--input_dims has '{}', which is no size; the form is \"1,3,224,224;1,10\"", word));
    }
  }
  if (elements > kMaxElements) {
    throw Error(fmt::format("--input_dims {} has more than {:.0f} elements", text, kMaxElements));
  }
  return dims;
}

const char* type_spelt(const std::string& word) {
  std::string known;
  for (const auto& [spelling, name] : kTypes) {
    if (spelling == word) {
      return name;
    }
    known += fmt::format(" {}", spelling);
  }
  throw Error(fmt::format("--input_type has '{}', which is not one of{}", word, known));
}

/// One value stands for every input.
std::string value_for(std::size_t input, const std::vector<std::string>& values, const char* flag,
                      const ModelFlags& flags, const char* usual) {
  if (values.size() > 1 && values.size() != flags.dims.size()) {
    throw Error(fmt::format("{} has {} values, but --input_dims has {}", flag, values.size(),
                            flags.dims.size()));
  }
  return values.empty() ? usual : std::string(trim(values[std::min(input, values.size() - 1)]));
}

std::string random_inputs(const ModelFlags& flags) {
  std::vector<std::string> inputs;
  bool any_channels_last = false;
  for (std::size_t i = 0; i < flags.dims.size(); ++i) {
    const std::vector<std::int64_t> dims = dims_in(flags.dims[i]);
    const std::string format =
        value_for(i, flags.memory_formats, "--input_memory_format", flags, "contiguous_format");
    if (format != "contiguous_format" && format != "channels_last") {
      throw Error(fmt::format(
          "--input_memory_format has '{}', not contiguous_format or channels_last", format));
    }
    const bool channels_last = format == "channels_last" && dims.size() == 4;
    any_channels_last = any_channels_last || channels_last;
    // One format for all inputs is meant for those that can have it.
    const bool others_may =
        flags.memory_formats.size() == 1 && (any_channels_last || i + 1 < flags.dims.size());
    if (format == "channels_last" && !channels_last && !others_may) {
      throw Error(fmt::format("channels_last needs four dimensions, and {} has {}", flags.dims[i],
                              dims.size()));
    }
    inputs.push_back(fmt::format(
        R"({{{{{}}}, "{}", {}}})", fmt::join(dims, ", "),
        type_spelt(value_for(i, flags.types, "--input_type", flags, "float")), channels_last));
  }
  return fmt::format("{{{}}}", fmt::join(inputs, ", "));
}

/// What Model::bundled has between its braces.
std::string bundled_input(const std::string& word) {
  const std::optional<int> number = whole_number<int>(word);
  if (word == "all") {
    return std::to_string(model::kAllBundled);
  }
  if (!word.empty() && !number) {
    throw Error(fmt::format("--use_bundled_input is '{}', not a number or all", word));
  }
  const int chosen = number.value_or(-1);
  return chosen < 0 ? "" : std::to_string(chosen);  // To the old tools, -1 means none.
}

std::string existing(const std::string& file) {
  if (!file.empty() && !fs::exists(file)) {
    throw system_failure("cannot read " + file, ENOENT);
  }
  return file.empty() ? "" : fs::absolute(file).lexically_normal().string();
}

/// The definition of `kModel`.
std::string definition(const ModelFlags& flags) {
  const model::Model& model = flags.model;
  if (model.file.empty()) {
    throw Error("name the model's file, as in: driftgate model resnet.pt --input_dims 1,3,224,224");
  }
  std::vector<std::string> files(model.tensor_files.size());
  std::ranges::transform(model.tensor_files, files.begin(), existing);
  // Scripts give dims beside files, and the files win.
  const std::size_t inputs = files.empty() ? flags.dims.size() : files.size();
  const std::string bundled = bundled_input(flags.bundled);
  if (std::ranges::count(
          std::array{inputs != 0, !model.dataset.empty(), !bundled.empty(), model.no_inputs},
          true) > 1) {
    throw Error(
        "give only one of --input_dims or --input_file, --dataset, --use_bundled_input and "
        "--no_inputs");
  }
  if (!model.names.empty() && model.names.size() != inputs) {
    throw Error(
        fmt::format("--input has {} names, but --input_dims or --input_file gives {} inputs",
                    model.names.size(), inputs));
  }
  return fmt::format(
      "#include \"worker/torch/model/model.h\"\n\n"
      "static const driftgate::model::Model kModel{{{}, {}, {}, {}, {{{}}}, {}, {}, {}, {}, "
      "{}}};\n\n",
      literal(existing(model.file)), files.empty() ? random_inputs(flags) : "{}", literals(files),
      literal(existing(model.dataset)), bundled, model.no_inputs, literals(model.names),
      literal(existing(model.expected)), model.rtol, model.atol);
}

}  // namespace

Source model_source(const ModelFlags& flags) {
  CaseFlags test = flags.test;
  if (test.name.empty()) {
    test.name = "model/" + fs::path(flags.model.file).stem().string();
    test.name += test.devices == std::vector<std::string>{"cuda"} ? "/device=cuda" : "";
  }
  return {{kMainFile, fmt::format("#include <driftgate/driftgate.h>\n\n{}{} {{\n"
                                  "  driftgate::model::run_model(bench, kModel);\n}}\n",
                                  definition(flags), case_head(test))}};
}

Source outputs_source(const ModelFlags& flags, const model::OutputRequest& request) {
  if (!request.folder.empty() && !fs::is_directory(request.folder)) {
    throw Error(fmt::format("--output_folder {} is no folder; make it first", request.folder));
  }
  ModelFlags unchecked = flags;
  unchecked.model.expected.clear();  // It may be the file that is about to be written.
  return {{kMainFile,
           fmt::format("{}int main() {{\n  return driftgate::model::write_outputs(kModel, {}, "
                       "{{{}, {}, {}, {}, {}}});\n}}\n",
                       definition(unchecked),
                       literal(flags.test.devices.empty() ? "cpu" : flags.test.devices.front()),
                       literals(request.names), literal(request.folder), request.as_text,
                       request.print, literal(request.saved))}};
}

}  // namespace driftgate::standalone
