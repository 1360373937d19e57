#include "worker/torch/model/scripted.h"

#include <torch/csrc/jit/serialization/import.h>

#include <algorithm>

#include "core/error.h"
#include "worker/torch/model/archive.h"
#include "worker/torch/model/samples.h"
#include "worker/torch/model/values.h"

namespace driftgate::model {
namespace {

constexpr const char* kBundledMethod = "get_all_bundled_inputs";

torch::jit::Module load_module(const std::string& file, c10::Device device) {
  try {
    torch::jit::Module module = torch::jit::load(file, device);
    module.eval();
    return module;
  } catch (const std::exception& error) {
    const std::string cause = cause_of(error);
    if (cause.find("Unknown builtin op") == std::string::npos &&
        cause.find("Unknown type name") == std::string::npos) {
      throw Error(file + " is TorchScript that this libtorch cannot load: " + cause);
    }
    throw Error(file + " needs what libtorch does not have. " + cause.substr(0, cause.find('\n')) +
                "\nName the library that defines it with --library, or in CMake with LINK");
  }
}

using Keywords = std::unordered_map<std::string, c10::IValue>;

/// A tuple is positional arguments. A list is too, and a dict is keywords, unless the first
/// parameter is of that kind itself.
std::pair<std::vector<c10::IValue>, Keywords> unpacked(const c10::IValue& sample,
                                                       const c10::FunctionSchema& schema) {
  const auto first_is = [&](c10::TypeKind kind) {
    return schema.arguments().size() > 1 && schema.arguments()[1].type()->kind() == kind;
  };
  if (sample.isTuple() || (sample.isList() && !first_is(c10::ListType::Kind))) {
    return {elements_of(sample), {}};
  }
  if (!sample.isGenericDict() || first_is(c10::DictType::Kind)) {
    return {{sample}, {}};
  }
  Keywords keywords;
  for (const auto& entry : sample.toGenericDict()) {
    keywords[entry.key().isString() ? entry.key().toStringRef() : outline(entry.key())] =
        entry.value();
  }
  return {{}, keywords};
}

}  // namespace

ScriptedModel::ScriptedModel(const Model& model, c10::Device device)
    : module_(load_module(model.file, device)) {
  if (!module_.find_method("forward")) {
    throw Error(model.file +
                " has no forward method; torch::save writes such files, of weights alone");
  }
  const bool given = model.no_inputs || !model.random.empty() || !model.tensor_files.empty() ||
                     !model.dataset.empty();
  const bool bundled = !model.bundled.empty() || (!given && module_.find_method(kBundledMethod));
  for (const c10::IValue& sample :
       bundled ? bundled_samples(model) : given_samples(model, device)) {
    try {
      samples_.push_back(bound(sample, model.names, device));
    } catch (const std::exception& error) {
      const std::string cause = cause_of(error);
      throw Error(given || bundled
                      ? "sample " + std::to_string(size()) + " is " + outline(sample) + ", but " +
                            expects() + ":\n" + cause.substr(0, cause.find("Declaration:"))
                      : expects() +
                            "; give it inputs with --input_dims, --input_file or --dataset");
    }
  }
}

std::vector<c10::IValue> ScriptedModel::bundled_samples(const Model& model) {
  if (!module_.find_method(kBundledMethod)) {
    throw Error(
        model.file +
        " has no bundled inputs; add some with "
        "torch.utils.bundled_inputs.augment_model_with_bundled_inputs, or give --input_dims");
  }
  std::vector<c10::IValue> all = elements_of(module_.run_method(kBundledMethod));
  const int chosen = model.bundled.empty() ? kAllBundled : model.bundled.front();
  if (std::max(chosen, 0) >= std::ssize(all)) {
    throw Error(model.file + " has " + std::to_string(all.size()) +
                " bundled inputs, numbered from 0");
  }
  return chosen == kAllBundled ? all : std::vector{all[static_cast<std::size_t>(chosen)]};
}

std::vector<c10::IValue> ScriptedModel::bound(const c10::IValue& sample,
                                              const std::vector<std::string>& names,
                                              c10::Device device) const {
  const c10::FunctionSchema& declared = schema();
  auto [stack, keywords] = unpacked(sample, declared);
  // Scripts for Caffe2 name blobs, which are no parameters. Those are taken in order.
  if (std::ranges::any_of(names, [&](const auto& name) {
        return declared.argumentIndexWithName(name).has_value();
      })) {
    for (std::size_t i = 0; i < names.size(); ++i) {
      keywords[names[i]] = stack.at(i);
    }
    stack.clear();
  }
  stack.insert(stack.begin(), module_._ivalue());
  for (std::size_t i = 1; i < declared.arguments().size(); ++i) {
    const c10::Argument& parameter = declared.arguments()[i];
    if (i < stack.size()) {
      stack[i] = fitted(stack[i], parameter.type(), device);
    } else if (const auto named = keywords.find(parameter.name()); named != keywords.end()) {
      named->second = fitted(named->second, parameter.type(), device);
    }
  }
  declared.checkAndNormalizeInputs(stack, keywords);
  stack.erase(stack.begin());
  return stack;
}

void ScriptedModel::warm_up() {
  for (int run = 0; run < 3; ++run) {
    // On copies: a model may change its arguments.
    module_.forward(elements_of(arguments(0).deepcopy()));
  }
}

const c10::FunctionSchema& ScriptedModel::schema() const {
  return module_.get_method("forward").function().getSchema();
}

c10::IValue ScriptedModel::arguments(std::size_t sample) const {
  return c10::ivalue::Tuple::create(samples_[sample]);
}

std::string ScriptedModel::expects() const {
  std::string list;
  for (std::size_t i = 1; i < schema().arguments().size(); ++i) {
    const c10::Argument& parameter = schema().arguments()[i];
    list += (i == 1 ? "" : ", ") + parameter.name() + ": " + parameter.type()->annotation_str();
  }
  return "the model expects (" + list + ")";
}

}  // namespace driftgate::model
