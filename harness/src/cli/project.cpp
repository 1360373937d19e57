#include "cli/project.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>

#include "baseline/folder.h"
#include "baseline/project_file.h"
#include "cli/misspelling.h"
#include "core/error.h"
#include "core/text.h"

namespace driftgate::cli {

namespace fs = std::filesystem;

namespace {

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

/// What a flag says, or else its variable.
struct Setting {
  std::string value;
  const char* origin;  ///< The name of whichever it was.

  Setting(const std::string& given, const char* flag, const char* name)
      : value(given.empty() ? variable(name) : given), origin(given.empty() ? name : flag) {}
};

/// CTest starts each test in a folder of its own choice, so a relative path in a variable is taken
/// from the top source folder.
fs::path path_setting(const std::string& flag, const char* name, const fs::path& source,
                      const char* usual) {
  const std::string inherited = variable(name);
  return (flag.empty() ? source / (inherited.empty() ? usual : inherited) : fs::absolute(flag))
      .lexically_normal();
}

MetricSelection selection_in(const char* name, const std::string& list) {
  try {
    return MetricSelection(list);
  } catch (const Error& error) {
    throw Error(fmt::format("{}: {}", name, error.what()));
  }
}

void read_requirements(const Setting& list, runner::Settings& settings) {
  for (const std::string& word : split(list.value, ',')) {
    if (word != "cpu" && word != "cuda") {
      selection_in(list.origin, word);
      if (word.ends_with('*') || !settings.metrics.selects(word)) {
        throw Error(
            fmt::format("{} has {}, which is not one of the selected metrics", list.origin, word));
      }
    }
    settings.required.insert(word);
  }
}

std::string checked_profile(const Setting& setting) {
  const std::string& profile = setting.value;
  const auto plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '.' || c == '_' || c == '-';
  };
  if (profile.size() > 64 || !std::ranges::all_of(profile, plain)) {
    throw Error(
        fmt::format("{} is '{}'; it names a folder, so use up to 64 letters, "
                    "digits, dots, dashes and underscores",
                    setting.origin, profile));
  }
  return profile;
}

double checked_timeout(const Setting& setting) {
  const std::string& text = setting.value;
  double seconds = 0;
  const char* end = text.data() + text.size();
  if (std::from_chars(text.data(), end, seconds).ptr != end || !(seconds > 0)) {
    throw Error(fmt::format("{} is '{}', not a positive number of seconds", setting.origin, text));
  }
  return seconds;
}

bool is_project_folder(const fs::path& folder) {
  std::error_code none;
  return fs::exists(folder / kUsualDatabase) ||
         std::ranges::any_of(
             fs::directory_iterator(folder / kUsualBaselines, none),
             [](const auto& entry) { return baseline::is_class_name(entry.path().filename()); });
}

/// The current folder and those above it, up to the top of the project or of the repository.
std::vector<fs::path> folders_upwards() {
  std::vector<fs::path> folders{fs::current_path()};
  while (folders.back().parent_path().has_relative_path() && !is_project_folder(folders.back()) &&
         !fs::exists(folders.back() / ".git")) {
    folders.push_back(folders.back().parent_path());
  }
  return folders;
}

Project with_tools(runner::Manifest manifest, const CommonOptions& options) {
  runner::Settings settings;
  settings.source = std::filesystem::weakly_canonical(manifest.source);
  settings.build = manifest.build;
  settings.config = manifest.config;
  settings.spy = private_file("libdriftgate_spy.so");
  settings.lock_folder =
      path_setting(options.lock_dir, "DRIFTGATE_LOCK_DIR", manifest.source, "/tmp");
  settings.shim = private_file("libdriftgate_shim.so");
  if (fs::exists(manifest.valgrind)) {
    settings.valgrind = manifest.valgrind;
  }
  const std::string counter = variable("DRIFTGATE_COUNTER");
  settings.use_callgrind = counter == "callgrind";
  if (!settings.use_callgrind && !counter.empty()) {
    throw Error(fmt::format("DRIFTGATE_COUNTER is '{}'; it can only be 'callgrind'", counter));
  }
  return {std::move(manifest), std::move(settings)};
}

Project with_gate_settings(Project project, const CommonOptions& options) {
  refuse_misspelt_variables();
  auto& [manifest, settings] = project;
  settings.baselines =
      path_setting(options.baselines, "DRIFTGATE_BASELINES", manifest.source, kUsualBaselines);
  if (const fs::path stray = baseline::project_file_in(manifest.source),
      meant = baseline::project_file_in(settings.baselines);
      fs::exists(stray) && !fs::exists(meant)) {
    throw Error(fmt::format("{} would be ignored; move it to {}", stray.string(), meant.string()));
  }
  settings.database = path_setting(options.db, "DRIFTGATE_DB", manifest.source, kUsualDatabase);
  const std::string against = Setting(options.against, "--against", "DRIFTGATE_AGAINST").value;
  settings.pairs = against != "none";
  if (settings.pairs && !against.empty()) {
    settings.against = path_setting(options.against, "DRIFTGATE_AGAINST", manifest.source, "");
  }
  const Setting metrics(options.metrics, "--metrics", "DRIFTGATE_METRICS");
  settings.metrics = selection_in(metrics.origin, metrics.value);
  read_requirements({options.require, "--require", "DRIFTGATE_REQUIRE"}, settings);
  settings.profile = checked_profile({options.profile, "--profile", "DRIFTGATE_PROFILE"});
  if (const Setting timeout(options.timeout, "--timeout", "DRIFTGATE_TIMEOUT");
      !timeout.value.empty()) {
    settings.timeout_seconds = checked_timeout(timeout);
  }
  const std::string ci = variable("CI");
  settings.ci = !ci.empty() && ci != "0" && ci != "false" && ci != "False" && ci != "FALSE";
  return project;
}

}  // namespace

fs::path private_file(const std::string& name) {
  return (own_executable().parent_path() / DRIFTGATE_PRIVATE_DIR / name).lexically_normal();
}

std::optional<fs::path> find_build(const CommonOptions& options) {
  if (!options.build.empty()) {
    return options.build;
  }
  for (const fs::path& above : folders_upwards()) {
    for (const fs::path& folder : {above, above / "build"}) {
      if (runner::is_build_folder(folder)) {
        return folder;
      }
    }
  }
  return std::nullopt;
}

Project open_project_for_listing(const CommonOptions& options) {
  const auto build = find_build(options);
  if (!build) {
    throw Error(
        "there is no CMake build folder with driftgate cases here or in build/; configure one, or "
        "name it with --build");
  }
  return with_tools(runner::read_manifest(*build, options.config), options);
}

Project open_project(const CommonOptions& options) {
  return with_gate_settings(open_project_for_listing(options), options);
}

Project open_project_or_folder(const CommonOptions& options) {
  if (!options.build.empty() || runner::is_build_folder(".")) {
    return open_project(options);
  }
  runner::Manifest manifest;
  const fs::path top = folders_upwards().back();
  manifest.source = is_project_folder(top) ? top : fs::current_path();
  return with_gate_settings(with_tools(std::move(manifest), options), options);
}

}  // namespace driftgate::cli
