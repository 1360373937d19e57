#include "worker/torch/model/model.h"

#include <ATen/Context.h>
#include <c10/core/InferenceMode.h>
#include <driftgate/bench.h>

#include <functional>
#include <iostream>

#include "core/error.h"
#include "worker/torch/model/archive.h"
#include "worker/torch/model/expected.h"
#include "worker/torch/model/output_files.h"
#include "worker/torch/model/packaged.h"
#include "worker/torch/model/samples.h"
#include "worker/torch/model/scripted.h"
#include "worker/torch/model/values.h"

namespace driftgate::model {
namespace {

using OutputTaker = std::function<void(std::size_t sample, const c10::IValue& output)>;

c10::IValue as_output(c10::IValue output) { return output; }
c10::IValue as_output(const std::vector<at::Tensor>& outputs) {
  return outputs.size() == 1 ? c10::IValue(outputs.front()) : c10::IValue(outputs);
}

/// Runs each sample once, so that inputs which do not fit are named before anything is measured.
template <class Loaded>
void try_all(Loaded& loaded, const OutputTaker& take) {
  for (std::size_t sample = 0; sample < loaded.size(); ++sample) {
    c10::IValue output;
    try {
      if constexpr (requires { loaded.warm_up(); }) {
        if (sample == 0) {
          loaded.warm_up();
        }
      }
      output = as_output(loaded.call(sample));
    } catch (const std::exception& error) {
      throw Error("the model failed on sample " + std::to_string(sample) + ", which is " +
                  outline(loaded.arguments(sample)) + "; " + loaded.expects() + ":\n" +
                  cause_of(error));
    }
    take(sample, output);
  }
}

template <class Use>
void with_loaded(const Model& model, c10::Device device, Use use) {
  const c10::InferenceMode inference;
  if (const ModelFile file = identify_model(model.file); file.is_package) {
    PackagedModel loaded(model, file, device);
    use(loaded);
  } else {
    ScriptedModel loaded(model, device);
    use(loaded);
  }
}

}  // namespace

void run_model(Bench& bench, const Model& model) {
  with_loaded(model, bench.device(), [&]<class Loaded>(Loaded& loaded) {
    constexpr bool kIsPackage = std::same_as<Loaded, PackagedModel>;
    try_all(loaded, [&bench, expected = Expected(model, loaded.size(), kIsPackage)](
                        std::size_t sample, const c10::IValue& output) {
      expected.check(sample, output);
      bench.alive();
    });
    if constexpr (kIsPackage) {
      loaded.trust_inputs();
    }
    bench.run_each(loaded.size(), [&](std::size_t sample) { return loaded.call(sample); });
  });
}

int write_outputs(const Model& model, const std::string& device, const OutputRequest& request) {
  try {
    at::manual_seed(0);
    with_loaded(model, device, [&](auto& loaded) {
      std::vector<c10::IValue> outputs;
      try_all(loaded, [&](std::size_t /*sample*/, const c10::IValue& output) {
        // A copy: a model may hand out one buffer again and again.
        outputs.push_back(fitted(output.deepcopy(), c10::AnyType::get(), c10::kCPU));
      });
      write_output_files(request, outputs, is_dataset(model, outputs.size()));
    });
    return 0;
  } catch (const std::exception& error) {
    std::cerr << cause_of(error) << '\n';
    return 1;
  }
}

}  // namespace driftgate::model
