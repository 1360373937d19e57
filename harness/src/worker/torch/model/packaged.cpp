#include "worker/torch/model/packaged.h"

#include <ftw.h>
#include <link.h>

#include <cstdio>
#include <cstdlib>
#include <regex>
#include <set>

#include "core/error.h"
#include "worker/torch/model/samples.h"
#include "worker/torch/model/values.h"

namespace driftgate::model {
namespace {

/// The leaves of a serialised pytree.
std::size_t leaves_in_spec(std::string_view spec) {
  constexpr std::string_view kLeaf = R"("type": null)";
  std::size_t leaves = 0;
  for (auto at = spec.find(kLeaf); at != std::string_view::npos; at = spec.find(kLeaf, at + 1)) {
    ++leaves;
  }
  return leaves;
}

/// The folders into which libtorch has unpacked the libraries that are loaded. Each is
/// $TMPDIR/aotinductor_XXXXXX, or in older versions /tmp/XXXXXX.
std::set<std::string> unpacked_folders() {
  std::set<std::string> folders;
  ::dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t /*size*/, void* found) {
        static const std::regex unpacked(
            R"((.*/aotinductor_\w{6}|/tmp/\w{6})/([^/]+/)?data/aotinductor/.*)");
        if (std::cmatch match; std::regex_match(library->dlpi_name, match, unpacked)) {
          static_cast<std::set<std::string>*>(found)->insert(match.str(1));
        }
        return 0;
      },
      &folders);
  return folders;
}

/// Not std::filesystem::remove_all: PyTorch's wheel exports one of its own, which crashes.
void remove_folder(const std::string& folder) {
  const auto remove = [](const char* path, const struct stat* /*status*/, int /*type*/,
                         FTW* /*place*/) { return std::remove(path); };
  ::nftw(folder.c_str(), remove, 8, FTW_DEPTH | FTW_PHYS);
}

}  // namespace

PackagedModel::PackagedModel(const Model& model, ModelFile file, c10::Device device)
    : path_(model.file), file_(std::move(file)), on_gpu_(device.is_cuda()) {
  if (!file_.device.empty() && file_.device != device.str()) {
    throw Error(path_ + " was compiled for " + file_.device + "; give --backend " + file_.device +
                ", or compile it again for " + device.str());
  }
  if (!model.bundled.empty()) {
    throw Error(
        path_ +
        " is an AOTInductor package, which has no bundled inputs; give --input_dims or --dataset");
  }
  load(true);
  inputs_ = leaves_in_spec(loader_->get_call_spec().at(0));
  for (const c10::IValue& sample : given_samples(model, device)) {
    // Other values were made constants by the export.
    const std::vector<Leaf> leaves = leaves_of(sample);
    std::vector<at::Tensor> tensors;
    for (const Leaf& leaf : leaves) {
      if (leaf.value.isTensor()) {
        tensors.push_back(leaf.value.toTensor().to(device));
      }
    }
    if (leaves.size() != inputs_ && tensors.size() != inputs_) {
      throw Error("sample " + std::to_string(size()) + " is " + outline(sample) + ", but " +
                  expects() + "; give them with --input_dims, --input_file or --dataset");
    }
    samples_.push_back(std::move(tensors));
  }
}

void PackagedModel::load(bool checking) {
  loader_.reset();
  const std::set<std::string> earlier = unpacked_folders();
  // Each loaded copy reads this once, at its first call.
  ::setenv("AOTI_RUNTIME_CHECK_INPUTS", checking ? "1" : "0", 1);
  try {
    // The usual runner waits for CUDA events, which no graph can capture.
    loader_ = std::make_unique<torch::inductor::AOTIModelPackageLoader>(path_, file_.name, on_gpu_);
  } catch (const std::exception& error) {
    throw Error(path_ +
                " is an AOTInductor package that this libtorch cannot load: " + cause_of(error) +
                ".\nCompile it on this kind of machine, with a PyTorch no newer than libtorch");
  }
  // The loader removes them only in its destructor, which a killed worker never reaches. A GPU
  // model reads its kernels from there as it needs them.
  for (const std::string& folder : unpacked_folders()) {
    if (!on_gpu_ && !earlier.contains(folder)) {
      remove_folder(folder);
    }
  }
}

void PackagedModel::trust_inputs() { load(false); }

std::string PackagedModel::expects() const {
  return "the model expects " + std::to_string(inputs_) + (inputs_ == 1 ? " input" : " inputs") +
         ", as it was exported";
}

}  // namespace driftgate::model
