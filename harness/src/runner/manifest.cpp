#include "runner/manifest.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <strings.h>

#include <algorithm>

#include "core/error.h"
#include "core/file.h"
#include "core/text.h"

namespace driftgate::runner {

namespace fs = std::filesystem;

namespace {

fs::path manifest_folder(const fs::path& build) { return build / "driftgate-files" / "manifests"; }

/// Lines of key=value, because CMake cannot escape a generated path for JSON.
Manifest parse(const fs::path& build, const fs::path& file) {
  Manifest out;
  out.build = fs::canonical(build);
  out.file = fs::canonical(file);
  // Paths within the build folder follow it, if it has been copied or reached through a link.
  fs::path written_in = out.build;
  const auto in_build = [&](const fs::path& path) {
    return is_within(path, written_in)
               ? (out.build / path.lexically_relative(written_in)).lexically_normal()
               : path;
  };
  for (const std::string& line : split(read_file(file), '\n')) {
    const std::string key = line.substr(0, line.find('='));
    const std::string value = line.substr(std::min(key.size() + 1, line.size()));
    if (key == "source") {
      out.source = value;
    } else if (key == "build") {
      written_in = value;
    } else if (key == "config") {
      out.config = value;
    } else if (key == "multi_config") {
      out.multi_config = value == "1";
    } else if (key == "valgrind") {
      out.valgrind = value;
    } else if (key == "target") {
      out.targets.emplace_back().name = value;
    } else if (key == "executable" && !out.targets.empty()) {
      out.targets.back().executable = in_build(value);
    } else if (key == "working_folder" && !out.targets.empty()) {
      out.targets.back().working_folder = in_build(value);
    } else if (key == "label" && !out.targets.empty()) {
      out.targets.back().labels.push_back(value);
    } else {
      throw Error(
          fmt::format("{} has the unknown line '{}'; run cmake again", file.string(), line));
    }
  }
  return out;
}

bool is_built(const Manifest& manifest) {
  return std::ranges::any_of(manifest.targets,
                             [](const Target& target) { return fs::exists(target.executable); });
}

}  // namespace

bool is_build_folder(const fs::path& folder) { return fs::is_directory(manifest_folder(folder)); }

Manifest read_manifest(const fs::path& build, const std::string& config) {
  if (!is_build_folder(build)) {
    throw Error(
        fmt::format("{} is not the top of a CMake build folder with driftgate cases; "
                    "name one with --build",
                    build.string()));
  }
  std::vector<Manifest> found;
  std::vector<std::string> configs;
  for (const auto& entry : fs::directory_iterator(manifest_folder(build))) {
    Manifest manifest = parse(build, entry.path());
    configs.push_back(manifest.config);
    if (config.empty() || ::strcasecmp(config.c_str(), manifest.config.c_str()) == 0) {
      found.push_back(std::move(manifest));
    }
  }
  if (found.size() > 1) {
    std::erase_if(found, [](const Manifest& manifest) { return !is_built(manifest); });
  }
  if (found.size() != 1) {
    std::ranges::sort(configs);
    throw Error(fmt::format("{}choose a configuration of {} with --config: {}",
                            config.empty() ? "" : "there is no '" + config + "'; ", build.string(),
                            fmt::join(configs, ", ")));
  }
  return found.front();
}

void write_manifest(const fs::path& build, const fs::path& source, const std::string& valgrind,
                    const Target& target) {
  write_file(manifest_folder(build) / "Release.txt",
             fmt::format("source={}\nconfig=Release\nvalgrind={}\ntarget={}\nexecutable={}\n"
                         "working_folder={}\n",
                         source.string(), valgrind, target.name, target.executable.string(),
                         target.working_folder.string()));
}

}  // namespace driftgate::runner
