#include "cli/flags/measure.h"
#include "core/file.h"
#include "core/text.h"

namespace driftgate::cli::flags {
namespace {

/// May be repeated, and with a separator, each value may be a list.
CLI::Option* add_list(CLI::App& command, const char* name, std::vector<std::string>& values,
                      char separator, const char* help) {
  const auto take = [&values, separator](const std::string& text) {
    std::ranges::move(separator == '\0' ? std::vector{text} : split(text, separator),
                      std::back_inserter(values));
  };
  return command.add_option_function<std::string>(name, take, help)->trigger_on_parse();
}

void add_case_flags(CLI::App& command, standalone::CaseFlags& test, const char* device_flag) {
  command.add_option("--name", test.name, "The test's name, for its baseline and its history");
  const auto take_devices = [&test, device_flag](const std::string& text) {
    for (const std::string& word : split(text, ',')) {
      // Caffe2's two words for the CPU with no special engine.
      const bool is_cpu = word == "cpu" || word == "builtin" || word == "default";
      if (!is_cpu && word != "cuda") {
        throw CLI::ValidationError(device_flag,
                                   "libtorch runs it on cpu or cuda, not on '" + word + "'");
      }
      test.devices.emplace_back(is_cpu ? "cpu" : "cuda");
    }
  };
  command.add_option_function<std::string>(device_flag, take_devices, "cpu (the default) or cuda")
      ->trigger_on_parse();
  for (CLI::Option* pool : {command.add_option("--threads", test.threads,
                                               "Intra-op threads, such as 1,2,4 (default: 1)"),
                            command.add_option("--interop-threads", test.interop_threads,
                                               "Inter-op threads, likewise")}) {
    pool->delimiter(',')->allow_extra_args(false)->check(CLI::Range(1, 4096).description(""));
  }
  add_list(command, "--threshold", test.thresholds, '\0',
           "For --gate, such as time=10%; may be repeated");
}

void add_how(CLI::App& command, Invocation& call, StandaloneOptions& how,
             standalone::CaseFlags& test, bool for_cmake,
             const std::function<void(const std::string&)>& stray = {}) {
  add_switch(command, "--cold,--wipe_cache", test.cold, "Flush the caches before each call", stray);
  if (for_cmake) {
    command.add_option("--generate", how.generate);
    command.add_option("--timeout", test.timeout);
    add_list(command, "--labels", test.labels, '\0', "");
    return;
  }
  // The build is the command's own.
  command.remove_option(command.get_option("--build"));
  command.remove_option(command.get_option("--config"));
  add_list(command, "--library", how.libraries, '\0', "A library to link, such as one of operators")
      ->check(CLI::ExistingFile);
  CLI::Option* save =
      command.add_flag("--save", how.save, "Store the figures as the baseline")->option_text(" ");
  command.add_flag("--allow-busy", how.saving.allow_busy, "With --save: even on a busy machine");
  command.add_flag("--replace-toolchain", how.saving.replace_toolchain,
                   "With --save: even if another toolchain made it");
  CLI::Option* gate = command.add_flag("--gate", how.gate, "Compare with the baseline")
                          ->option_text(" ")
                          ->excludes(save);
  for (CLI::Option* flag : add_measure_flags(command, how.measure, stray)) {
    flag->excludes(save)->excludes(gate);
  }
  add_gate_settings(command, call.common);
}

void add_model_command(CLI::App& app, Invocation& call, bool for_cmake) {
  const auto [command, options] =
      add_command(app, "model", "Measure a TorchScript or AOTInductor model", call, measure_model);
  standalone::ModelFlags& flags = options.flags;
  const auto take_file = [&flags](const std::string& file) {
    if (!flags.model.file.empty()) {
      throw CLI::ValidationError("'" + flags.model.file + "' and '" + file +
                                 "' are both given as the model");
    }
    flags.model.file = file;
  };
  command.add_option_function<std::string>("file,--model", take_file, "The model")
      ->trigger_on_parse();
  add_list(command, "--input_dims", flags.dims, ';',
           "Shapes of random inputs, such as \"1,3,224,224;1,10\"");
  add_list(command, "--input_type", flags.types, ';',
           "Their types, such as \"float;int64\" (default: float)");
  add_list(command, "--input_memory_format", flags.memory_formats, ';',
           "contiguous_format or channels_last, likewise");
  add_list(command, "--input_file", flags.model.tensor_files, ',',
           "For each input, a torch.save file of a tensor or a list of them");
  add_list(command, "--input", flags.model.names, ',',
           "The inputs' parameter names (default: in order)");
  command.add_option("--dataset", flags.model.dataset,
                     "A torch.save file of a list of argument tuples");
  command.add_option("--use_bundled_input", flags.bundled, "The number of a bundled input, or all");
  add_switch(command, "--no_inputs", flags.model.no_inputs, "Call it with no arguments", take_file);

  command.add_option("--expect", flags.model.expected, "A torch.save file of the right outputs");
  command.add_option("--rtol", flags.model.rtol, "Their relative tolerance (default: 1e-3)")
      ->check(CLI::Range(0.0, 1e30).description(""));
  command.add_option("--atol", flags.model.atol, "Their absolute tolerance (default: 1e-5)")
      ->check(CLI::Range(0.0, 1e30).description(""));
  command.add_option("--save-outputs", options.outputs.saved, "Write such a file");
  add_list(command, "--output", options.outputs.names, ',',
           "Outputs to write, each to a file of its name, or *");
  command.add_option("--output_folder", options.outputs.folder, "Where (default: here)");
  add_switch(command, "--text_output", options.outputs.as_text, "As text", take_file);
  add_switch(command, "--print_output", options.outputs.print, "Print the outputs", take_file);

  for (const char* name : {"--net", "--init_net"}) {
    const auto refuse = [name](const std::string& /*file*/) {
      throw CLI::ValidationError(
          name,
          "libtorch no longer runs Caffe2 nets. Export the model from PyTorch as "
          "TorchScript or an AOTInductor package, and give that as --model");
    };
    command.add_option_function<std::string>(name, refuse)->trigger_on_parse()->group("");
  }
  add_case_flags(command, flags.test, "--backend");
  add_how(command, call, options.how, flags.test, for_cmake, take_file);
  command.footer(
      "Loading a model runs its code.\n"
      "Example: driftgate model resnet.pt --input_dims 1,3,224,224 --threads 1,2 --operators");
}

void add_snippet_command(CLI::App& app, Invocation& call, bool for_cmake) {
  const auto [command, options] =
      add_command(app, "snippet", "Measure a few lines of C++", call, measure_snippet);
  standalone::SnippetFlags& flags = options.flags;
  add_list(command, "--stmt", flags.statements, '\0',
           "What to measure; repeat it to compare several")
      ->required();
  command.add_option("--setup", flags.setup, "Runs once before, unmeasured");
  command.add_option("--global-setup", flags.global_setup,
                     "Goes at file scope: includes and functions");
  command.add_flag("--no-torch", flags.no_torch, "Plain C++, without <torch/torch.h>");
  if (for_cmake) {
    command.add_option("--origin", flags.origin);
  }
  add_list(command, "-I,--include", options.how.include_folders, '\0', "A folder of headers")
      ->check(CLI::ExistingDirectory);
  add_case_flags(command, flags.test, "--device");
  add_how(command, call, options.how, flags.test, for_cmake);
  command.footer(
      "Example: driftgate snippet --setup 'auto x = torch::ones({4, 4});' --stmt 'x + 1' --stmt "
      "'x.add_(1)'");
}

}  // namespace

void add_standalone_commands(CLI::App& app, Invocation& call) {
  add_model_command(app, call, false);
  add_snippet_command(app, call, false);

  // CMake cannot pass every text on a command line, so it leaves each word in a numbered file.
  const auto [generating, folder] = add_command<std::string>(
      app, "generate", "", call,
      [](const CommonOptions& /*common*/, const std::string& words_folder) {
        std::vector<std::string> words;
        while (true) {
          const auto file = std::filesystem::path(words_folder) / std::to_string(words.size());
          if (!std::filesystem::exists(file)) {
            break;
          }
          words.insert(words.begin(), read_file(file));  // CLI11 takes them last first.
        }
        CLI::App inner;
        Invocation inner_call;
        add_model_command(inner, inner_call, true);
        add_snippet_command(inner, inner_call, true);
        inner.parse(words);
        return inner_call.action();
      });
  generating.group("");
  generating.add_option("words", folder)->required();
}

}  // namespace driftgate::cli::flags
