#include "runner/worktree_build.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "core/error.h"
#include "core/file.h"
#include "core/text.h"
#include "runner/host.h"

namespace driftgate::runner {

namespace fs = std::filesystem;

namespace {

constexpr std::ptrdiff_t kShownLines = 25;
constexpr int kDeepestBuildFolder = 4;

void run_step(const fs::path& source, std::vector<std::string> arguments) {
  const auto [status, output] = run_to_end({.arguments = std::move(arguments), .folder = source});
  if (status != 0) {
    const auto lines = split(output, '\n');
    const auto first = lines.end() - std::min(std::ssize(lines), kShownLines);
    throw Error(fmt::format("the build {}\n{}", describe_status(status),
                            fmt::join(first, lines.end(), "\n")));
  }
}

bool holds_package(const fs::path& folder) {
  std::error_code missing;
  return std::ranges::any_of(fs::directory_iterator(folder, missing), [](const auto& entry) {
    return entry.path().filename().string().ends_with("onfig.cmake");
  });
}

/// Whether a cache entry says what to build with. The project's own options are left out: a commit
/// that changes one's default may be the very cause, and some name folders to write to.
bool describes_toolchain(const std::string& name, const std::string& value) {
  constexpr std::array kPatterns{"CMAKE_BUILD_TYPE",     "CMAKE_PREFIX_PATH",
                                 "CMAKE_TOOLCHAIN_FILE", "CMAKE_MAKE_PROGRAM",
                                 "CMAKE_*_COMPILER",     "CMAKE_*_LAUNCHER",
                                 "CMAKE_*_FLAGS*",       "CMAKE_CUDA_ARCHITECTURES",
                                 "TORCH_CUDA_ARCH_LIST", "*_ROOT"};
  return std::ranges::any_of(
             kPatterns, [&](const char* pattern) { return matches_wildcard(pattern, name); }) ||
         (name.ends_with("_DIR") && holds_package(value));
}

/// CMake's arguments for a build like the one in `model`.
std::vector<std::string> settings_of(const fs::path& model, const Worktree& tree) {
  std::vector<std::string> arguments;
  const fs::path cache = model / "CMakeCache.txt";
  for (const std::string& line : split(fs::exists(cache) ? read_file(cache) : "", '\n')) {
    const std::size_t equals = line.find('=');
    if (line.starts_with('#') || line.starts_with("//") || equals == std::string::npos) {
      continue;
    }
    const std::string name_and_type = line.substr(0, equals);
    std::string value = line.substr(equals + 1);
    if (name_and_type == "CMAKE_GENERATOR:INTERNAL") {
      arguments.push_back("-G" + value);
    } else if (!name_and_type.ends_with(":INTERNAL") && !name_and_type.ends_with(":STATIC") &&
               !is_within(value, model) &&
               describes_toolchain(line.substr(0, line.find(':')), value)) {
      // A tracked toolchain file is the commit's own. An untracked libtorch stays where it is.
      if (const auto own = value.starts_with('/') ? tree.counterpart(value) : std::nullopt;
          own && fs::exists(*own)) {
        value = *own;
      }
      arguments.push_back(fmt::format("-D{}={}", name_and_type, value));
    }
  }
  return arguments;
}

Manifest build_with_cmake(const Worktree& tree, const fs::path& source, const BuildRecipe& recipe) {
  const fs::path build = tree.path().parent_path() / "build";
  // The cache would keep an earlier commit's defaults. The objects stay.
  fs::remove(build / "CMakeCache.txt");
  const std::string config = recipe.config.empty() ? "Release" : recipe.config;
  std::vector<std::string> configure{"cmake", "-S",  source,
                                     "-B",    build, "-DCMAKE_BUILD_TYPE=" + config};
  if (!recipe.model.empty()) {
    std::ranges::move(settings_of(recipe.model, tree), std::back_inserter(configure));
  }
  run_step(source, std::move(configure));
  if (!is_build_folder(build)) {
    throw Error("CMake has found no driftgate cases; --build-command can give it your options");
  }
  Manifest manifest = read_manifest(build, config);
  std::vector<std::string> make{"cmake", "--build", build, "--config", config};
  if (!current_environment().contains("CMAKE_BUILD_PARALLEL_LEVEL")) {
    make.insert(make.end(), {"--parallel", std::to_string(available_cores())});
  }
  for (const Target& target : manifest.targets) {
    make.insert(make.end(), {"--target", target.name});
  }
  run_step(source, std::move(make));
  return manifest;
}

/// The one build folder that a user's command has made in the worktree, or beside it.
fs::path find_build_folder(const Worktree& tree) {
  std::vector<std::string> found;
  for (fs::recursive_directory_iterator entry(tree.path().parent_path()), end; entry != end;
       ++entry) {
    const bool is_build = !entry->is_symlink() && entry->is_directory() && is_build_folder(*entry);
    if (is_build) {
      found.push_back(entry->path().lexically_relative(tree.path()));
    }
    if (is_build || entry.depth() >= kDeepestBuildFolder) {
      entry.disable_recursion_pending();
    }
  }
  if (found.size() != 1) {
    throw Error(fmt::format(
        "the build command must make one CMake build folder with driftgate cases, at a relative "
        "path; it has made {}",
        found.empty() ? "none" : fmt::to_string(fmt::join(found, " and "))));
  }
  return tree.path() / found.front();
}

}  // namespace

Manifest build_in(const Worktree& tree, const BuildRecipe& recipe) {
  const fs::path source = tree.counterpart(recipe.source).value_or(tree.path());
  if (recipe.command.empty()) {
    return build_with_cmake(tree, source, recipe);
  }
  run_step(source, {"sh", "-c", recipe.command});
  Manifest manifest = read_manifest(find_build_folder(tree), recipe.config);
  // Cases that lie outside the repository may well be pointed at the worktree.
  if (!is_within(fs::weakly_canonical(manifest.source), tree.path()) &&
      tree.counterpart(manifest.source)) {
    throw Error(
        fmt::format("the build command has built {}, not the commit; give it relative paths",
                    manifest.source.string()));
  }
  return manifest;
}

}  // namespace driftgate::runner
