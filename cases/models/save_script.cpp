// save_script SCRIPT MODEL DATASET: saves a module whose methods are the TorchScript in SCRIPT.
// If there is a method `make_weights`, what it returns becomes `self.weights`. If there is a method
// `make_dataset`, what it returns is saved as torch.save would.

#include <ATen/Context.h>
#include <torch/csrc/jit/api/module.h>
#include <torch/csrc/jit/serialization/pickle.h>

#include <fstream>
#include <iostream>
#include <sstream>

int main(int argc, char** argv) {
  try {
    const std::vector<std::string> files(argv + 1, argv + argc);
    std::ostringstream script;
    script << std::ifstream(files.at(0)).rdbuf();
    at::manual_seed(0);
    torch::jit::Module module("Model");
    module.register_attribute("training", c10::BoolType::get(), false);
    module.register_attribute("weights", c10::ListType::ofTensors(), c10::List<at::Tensor>());
    module.define(script.str());
    if (module.find_method("make_weights")) {
      module.setattr("weights", module.run_method("make_weights"));
    }
    module.save(files.at(1));
    if (module.find_method("make_dataset")) {
      const std::vector<char> bytes = torch::jit::pickle_save(module.run_method("make_dataset"));
      std::ofstream out(files.at(2), std::ios::binary);
      out.exceptions(std::ios::failbit | std::ios::badbit);
      out.write(bytes.data(), std::ssize(bytes)).flush();
    }
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
