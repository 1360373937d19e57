#include "worker/torch/model/archive.h"

#include <caffe2/serialize/inline_container.h>
#include <torch/csrc/jit/serialization/import_read.h>
#include <torch/csrc/jit/serialization/pickle.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <memory>
#include <sstream>

#include "core/error.h"

namespace driftgate::model {
namespace {

using caffe2::serialize::PyTorchStreamReader;
using namespace std::string_view_literals;

constexpr const char* kHowToExport =
    "Make a model with torch.jit.trace(model.eval(), inputs).save(file), or with "
    "torch._inductor.aoti_compile_and_package(torch.export.export(model, inputs), "
    "package_path=file)";
constexpr const char* kHowToSave =
    "Save data with torch.save(data, file), made only of tensors, numbers, strings, None, lists, "
    "tuples and plain dicts";

bool has(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

/// What a file that is no archive of PyTorch's seems to be.
std::string kind_of_other_file(const std::string& file, std::ifstream& in) {
  const auto size = static_cast<std::streamoff>(std::filesystem::file_size(file));
  const auto bytes_at = [&](std::streamoff at, std::streamoff count) {
    std::string bytes(static_cast<std::size_t>(std::min(count, size - at)), '\0');
    in.seekg(at).read(bytes.data(), std::ssize(bytes));
    return bytes;
  };
  const std::string head = bytes_at(0, 64);
  if (head.starts_with("PK\3\4")) {
    // A zip file ends with a record that at most 64 KiB of comment can follow.
    constexpr std::streamoff kTail = 66'000;
    return has(bytes_at(std::max<std::streamoff>(size - kTail, 0), kTail), "PK\5\6")
               ? "a zip file that PyTorch did not write"
               : "cut short, as by a download that broke off; fetch or save it again";
  }
  constexpr std::array kSignatures{
      std::pair{"\x80\x02\x8a\x0a"sv,
                "in the old pickle format of torch.save, which libtorch cannot read"},
      std::pair{"\x80"sv, "a Python pickle"},
      std::pair{"version https://git-lfs"sv,
                "a Git LFS pointer; fetch the file itself with git lfs pull"},
      std::pair{"\x93NUMPY"sv, "a NumPy array"},
      std::pair{"\x1f\x8b"sv, "compressed with gzip; unpack it first"},
      std::pair{"<"sv, "a web page, as a failed download leaves"}};
  if (head.size() > 9 && head.substr(7, 3) == "\0{\""sv) {
    return "a safetensors file, which has weights and no code";
  }
  for (const auto& [signature, kind] : kSignatures) {
    if (head.starts_with(signature)) {
      return kind;
    }
  }
  if (file.ends_with(".onnx") || file.ends_with(".pb")) {
    return "an ONNX or Caffe2 net, which libtorch does not run";
  }
  return head.empty() ? "empty" : "not a file that PyTorch wrote";
}

std::unique_ptr<PyTorchStreamReader> open_archive(const std::string& file, const char* remedy) {
  std::ifstream in(file, std::ios::binary);
  if (!in || !std::filesystem::is_regular_file(file)) {
    throw system_failure("cannot read " + file, in ? EISDIR : errno);
  }
  try {
    return std::make_unique<PyTorchStreamReader>(file);
  } catch (const c10::Error& error) {
    if (has(error.msg(), "Attempted to read a PyTorch file with version")) {
      throw Error(file + " is of another version of PyTorch: " + cause_of(error));
    }
    throw Error(file + " is " + kind_of_other_file(file, in) + ".\n" + remedy);
  }
}

std::string record_of(PyTorchStreamReader& archive, const std::string& name) {
  const auto [data, size] = archive.getRecord(name);
  return {static_cast<const char*>(data.get()), size};
}

std::string kind_of_data(PyTorchStreamReader& archive) {
  const std::string pickle = record_of(archive, "data.pkl");
  if (has(pickle, "torch.nn.modules") || has(pickle, "_forward_hooks")) {
    return "a pickled Python module, from torch.save(model), which only Python can run";
  }
  return pickle.starts_with(
             "\x80\x02"
             "ccollections\nOrderedDict") ||
                 has(pickle, ".weight")
             ? "a state_dict or a checkpoint, which has weights and no code"
             : "data from torch.save, with no code; such a file can be the --dataset";
}

ModelFile package_in(PyTorchStreamReader& archive, const std::string& first_record) {
  const std::filesystem::path folder = std::filesystem::path(first_record).parent_path();
  ModelFile out{true, folder.filename(), ""};
  for (const std::string& record : archive.getAllRecords()) {
    if (record.starts_with((folder / "").string()) && record.ends_with("_metadata.json")) {
      const std::string metadata = record_of(archive, record);
      for (const std::string device : {"cpu", "cuda"}) {
        out.device = has(metadata, R"("AOTI_DEVICE_KEY": ")" + device) ? device : out.device;
      }
    }
  }
  return out;
}

}  // namespace

ModelFile identify_model(const std::string& file) {
  const auto archive = open_archive(file, kHowToExport);
  const std::vector<std::string> records = archive->getAllRecords();
  for (const char* folder : {"data/aotinductor/model/", "data/aotinductor/"}) {
    const auto compiled = std::ranges::find_if(
        records, [&](const std::string& record) { return record.starts_with(folder); });
    if (compiled != records.end()) {
      return package_in(*archive, *compiled);
    }
  }
  if (archive->hasRecord("constants.pkl")) {
    return {};
  }
  if (archive->hasRecord("archive_format") ||
      archive->hasRecord("serialized_exported_program.json")) {
    throw Error(file +
                " is from torch.export.save and has not been compiled, so libtorch cannot run it.\n"
                "Compile it with torch._inductor.aoti_compile_and_package(torch.export.load(file), "
                "package_path=other_file)");
  }
  throw Error(
      file + " is " +
      (archive->hasRecord("data.pkl") ? kind_of_data(*archive) : "an archive with no model in it") +
      ".\n" + kHowToExport);
}

c10::IValue load_data(const std::string& file, c10::Device device) {
  const auto archive = open_archive(file, kHowToSave);
  if (archive->hasRecord("constants.pkl") || !archive->hasRecord("data.pkl")) {
    throw Error(file + " is a model, or from torch::save, where data is needed.\n" + kHowToSave);
  }
  try {
    return torch::jit::readArchiveAndTensors("data", "", "", std::nullopt, std::nullopt, device,
                                             *archive);
  } catch (const std::exception& error) {
    // libtorch takes an OrderedDict for None, and then trips over its entries.
    const std::string cause = cause_of(error);
    throw Error(
        file + " holds what libtorch cannot read: " +
        (has(cause, "Expected GenericDict") ? "an OrderedDict, such as a state_dict" : cause) +
        ".\n" + kHowToSave);
  }
}

void save_data(const std::string& file, const c10::IValue& value) {
  const std::vector<char> bytes = torch::jit::pickle_save(value);
  if (!std::ofstream(file, std::ios::binary).write(bytes.data(), std::ssize(bytes)).flush()) {
    throw system_failure("cannot write " + file);
  }
}

std::string cause_of(const std::exception& error) {
  const auto* own = dynamic_cast<const c10::Error*>(&error);
  std::string text = own != nullptr ? own->what_without_backtrace() : error.what();
  // The interpreter ends its tracebacks as Python does.
  if (const std::size_t last = text.rfind("\nRuntimeError: "); last != std::string::npos) {
    text.erase(0, last + 1);
  }
  if (text.starts_with("run_func_(")) {
    return "its compiled code refused it, and has printed why";
  }
  text.erase(0, text.find_first_not_of('\n'));
  return text.substr(0, text.find_last_not_of("\n .") + 1);
}

}  // namespace driftgate::model
