#include "standalone/builder.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <span>

#include "core/error.h"
#include "core/file.h"
#include "core/text.h"
#include "runner/machine_lock.h"
#include "runner/manifest.h"
#include "runner/process.h"
#include "standalone/cache.h"

namespace driftgate::standalone {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

/// The most of a tool's messages that is shown. One slip in a template can make megabytes.
constexpr std::size_t kShownBytes = 6000;

void must_run(Words command, const fs::path& folder, const std::string& complaint) {
  const auto [status, output] =
      runner::run_to_end({.arguments = std::move(command), .folder = folder});
  if (status != 0) {
    throw Error(fmt::format("{}:\n{}{}", complaint, trim(output.substr(0, kShownBytes)),
                            output.size() > kShownBytes ? "\n..." : ""));
  }
}

/// All by which CMake chooses a compiler, its flags and a libtorch.
std::string toolchain_key() {
  runner::Environment environment = runner::current_environment();
  std::string key;
  for (const char* name :
       {"CXX", "CXXFLAGS", "LDFLAGS", "CMAKE_PREFIX_PATH", "CMAKE_TOOLCHAIN_FILE", "Torch_DIR",
        "Torch_ROOT", "DRIFTGATE_TORCH", "CUDAToolkit_ROOT"}) {
    key += environment[name] + '\n';
  }
  for (const char* program : {"c++", "cmake", "nvcc", "python3"}) {
    for (const fs::path folder : split(environment["PATH"], ':')) {
      key +=
          ::access((folder / program).c_str(), X_OK) == 0 ? (folder / program).string() + '\n' : "";
    }
  }
  return key;
}

/// The configured kit for this toolchain.
fs::path kit_for(const fs::path& project, bool with_torch) {
  const CacheEntry kit(cache_folder(),
                       fmt::format("{}\n{}\n{}", project.string(), with_torch, toolchain_key()));
  if (!kit.is_current()) {
    kit.start_afresh();
    must_run(
        {"cmake", "-S", project, "-B", kit.folder(), fmt::format("-DWITH_TORCH={}", with_torch),
         "-Wno-author", "-Wno-deprecated", "--log-level=ERROR"},
        {}, "CMake cannot set the build up");
    kit.finish(split(read_file(kit.folder() / "toolchain.txt"), '\n'));
  }
  return kit.folder();
}

/// The command with which CMake would ".compile" or ".link" a target's one source file. All else
/// that the target needs is built first.
Words command_of(const fs::path& kit, const std::string& target, const char* step) {
  const Descriptor lock = runner::lock_alone(kit / "building");
  if (const fs::path ready = kit / (target + ".ready"); !fs::exists(ready)) {
    if (target != "plain") {
      fmt::print(stderr, "Compiling libtorch's headers, once for this toolchain.\n");
    }
    must_run({"cmake", "--build", kit, "--config", "Release", "--target", target, "--parallel"}, {},
             "driftgate's own sources do not compile with this toolchain");
    write_file(ready, "");
  }
  return split(read_file(kit / (target + step)), '\0');
}

/// A recorded command, turned to another source, object and output.
Words redirected(Words command, const fs::path& folder, const char* output) {
  std::erase_if(command,
                [](const std::string& word) { return word.contains("--dependency-file"); });
  for (std::size_t i = 1; i < command.size(); ++i) {
    const std::string& flag = command[i - 1];
    if (flag == "-o") {
      command[i] = folder / output;
    } else if (flag == "-MF") {
      command[i] = "case.d";
    } else if (flag == "-MT") {
      command[i] = output;
    } else if (command[i].ends_with("stand_in.cpp")) {
      command[i] = kMainFile;
    } else if (command[i].ends_with("stand_in.cpp.o")) {
      command[i] = folder / "case.o";
    }
  }
  return command;
}

/// Returns the first of the recipe's targets like which the source compiles.
std::string compile(const fs::path& kit, const fs::path& folder, const Recipe& recipe) {
  const auto command_for = [&](const std::string& target) {
    Words command = redirected(command_of(kit, target, ".compile"), folder, "case.o");
    command.insert(command.end(), {"-iquote", fs::current_path()});
    for (const std::string& include : recipe.include_folders) {
      command.insert(command.end(), {"-I", fs::absolute(include)});
    }
    return command;
  };
  for (const std::string& target : std::span(recipe.targets).first(recipe.targets.size() - 1)) {
    Words attempt = command_for(target);
    attempt.emplace_back("-Wfatal-errors");
    if (runner::run_to_end({.arguments = attempt, .folder = folder}).status == 0) {
      return target;
    }
  }
  must_run(command_for(recipe.targets.back()), folder, "it does not compile");
  return recipe.targets.back();
}

}  // namespace

fs::path build(const Source& source, const Recipe& recipe, const fs::path& kit_project) {
  const fs::path here = fs::current_path();
  const fs::path kit = kit_for(kit_project, recipe.targets.back() != "plain");
  // Below the kit, so that it goes when that is made again.
  const CacheEntry entry(kit / "cases",
                         fmt::format("{} {} {} {} {}", here.string(), recipe.targets,
                                     recipe.include_folders, recipe.libraries, source));
  const fs::path& folder = entry.folder();
  if (entry.is_current()) {
    return folder;
  }
  entry.start_afresh();
  write_source(source, folder);
  const std::string target = compile(kit, folder, recipe);
  Words made_from = dependencies_in(read_file(folder / "case.d"));

  Words link = redirected(command_of(kit, target, ".link"), folder, kExecutable);
  for (const std::string& library : recipe.libraries) {
    // A library of operators only registers them, so no symbol would keep it in.
    const fs::path file = made_from.emplace_back(fs::absolute(library));
    link.insert(std::ranges::find(link, "-o"),
                {"-Wl,--push-state,--no-as-needed", file, "-Wl,--pop-state", "-Xlinker", "-rpath",
                 "-Xlinker", file.parent_path()});
  }
  must_run(link, kit, "it does not link; name any library that it needs with --library");

  runner::write_manifest(folder, here, read_file(kit / "valgrind.txt"),
                         {kExecutable, folder / kExecutable, here, {}});
  made_from.emplace_back(kExecutable);
  entry.finish(made_from);
  return folder;
}

}  // namespace driftgate::standalone
