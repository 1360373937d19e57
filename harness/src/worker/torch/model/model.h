#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace driftgate {
class Bench;
}

/// Saved models as cases. The judge writes a source file that fills these structs in, so this
/// header needs no libtorch.
namespace driftgate::model {

/// A tensor of seeded random numbers.
struct RandomInput {
  std::vector<std::int64_t> dims;
  std::string type;  ///< As c10::ScalarType spells it.
  bool channels_last = false;
};

inline constexpr int kAllBundled = -1;

/// At most one source of inputs is given. With none, the model's bundled inputs are used, if it has
/// any.
struct Model {
  std::string file;
  std::vector<RandomInput> random;
  std::vector<std::string> tensor_files;  ///< One for each argument.
  std::string dataset;
  std::vector<int> bundled;  ///< One number, or kAllBundled.
  bool no_inputs = false;
  std::vector<std::string> names;  ///< The arguments that `random` or `tensor_files` stand for.

  std::string expected;  ///< A file of outputs to check against.
  double rtol = 1e-3;
  double atol = 1e-5;
};

/// A case's whole function.
void run_model(Bench& bench, const Model& model);

struct OutputRequest {
  std::vector<std::string> names;  ///< Each gets a file in `folder`. "*" stands for all.
  std::string folder;
  bool as_text = false;
  bool print = false;
  std::string saved;  ///< A file that can serve as `Model::expected`.
};

/// A program's whole `main`: runs each sample once, and prints any error.
int write_outputs(const Model& model, const std::string& device, const OutputRequest& request);

}  // namespace driftgate::model
