#include "cli/project.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>

#include "baseline/folder.h"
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

std::string setting(const std::string& flag, const char* name) {
  return flag.empty() ? variable(name) : flag;
}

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

void read_requirements(const std::string& list, runner::Settings& settings) {
  for (const std::string& word : split(list, ',')) {
    if (word != "cpu" && word != "cuda") {
      selection_in("DRIFTGATE_REQUIRE", word);
      if (word.ends_with('*') || !settings.metrics.selects(word)) {
        throw Error(
            fmt::format("DRIFTGATE_REQUIRE has {}, which is not one of the metrics that "
                        "DRIFTGATE_METRICS selects",
                        word));
      }
    }
    settings.required.insert(word);
  }
}

std::string checked_profile(const std::string& profile) {
  const auto plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '.' || c == '_' || c == '-';
  };
  if (profile.size() > 64 || !std::ranges::all_of(profile, plain)) {
    throw Error(
        fmt::format("DRIFTGATE_PROFILE is '{}'; it names a folder, so use up to 64 letters, "
                    "digits, dots, dashes and underscores",
                    profile));
  }
  return profile;
}

double checked_timeout(const std::string& text) {
  double seconds = 0;
  const char* end = text.data() + text.size();
  if (std::from_chars(text.data(), end, seconds).ptr != end || !(seconds > 0)) {
    throw Error(fmt::format("DRIFTGATE_TIMEOUT is '{}', not a positive number of seconds", text));
  }
  return seconds;
}

bool holds_baselines(const fs::path& source) {
  std::error_code none;
  return std::ranges::any_of(
      fs::directory_iterator(source / kUsualBaselines, none),
      [](const auto& entry) { return baseline::is_class_name(entry.path().filename()); });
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
  return {std::move(manifest), std::move(settings)};
}

Project with_gate_settings(Project project, const CommonOptions& options) {
  refuse_misspelt_variables();
  auto& [manifest, settings] = project;
  settings.baselines =
      path_setting(options.baselines, "DRIFTGATE_BASELINES", manifest.source, kUsualBaselines);
  settings.database = path_setting(options.db, "DRIFTGATE_DB", manifest.source, kUsualDatabase);
  const std::string against = setting(options.against, "DRIFTGATE_AGAINST");
  settings.pairs = against != "none";
  if (settings.pairs && !against.empty()) {
    settings.against = path_setting(options.against, "DRIFTGATE_AGAINST", manifest.source, "");
  }
  settings.metrics =
      selection_in("DRIFTGATE_METRICS", setting(options.metrics, "DRIFTGATE_METRICS"));
  read_requirements(setting(options.require, "DRIFTGATE_REQUIRE"), settings);
  settings.profile = checked_profile(setting(options.profile, "DRIFTGATE_PROFILE"));
  if (const std::string timeout = setting(options.timeout, "DRIFTGATE_TIMEOUT"); !timeout.empty()) {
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
  for (const char* folder : {".", "build"}) {
    if (runner::is_build_folder(folder)) {
      return folder;
    }
  }
  return std::nullopt;
}

Project open_project_for_listing(const CommonOptions& options) {
  return with_tools(runner::read_manifest(find_build(options).value_or("build"), options.config),
                    options);
}

Project open_project(const CommonOptions& options) {
  return with_gate_settings(open_project_for_listing(options), options);
}

Project open_project_or_folder(const CommonOptions& options) {
  if (!options.build.empty() || runner::is_build_folder(".")) {
    return open_project(options);
  }
  runner::Manifest manifest;
  manifest.source = fs::current_path();
  for (fs::path folder = manifest.source; folder.has_relative_path();
       folder = folder.parent_path()) {
    if (fs::exists(folder / kUsualDatabase) || holds_baselines(folder)) {
      manifest.source = folder;
      break;
    }
    if (fs::exists(folder / ".git")) {
      break;
    }
  }
  return with_gate_settings(with_tools(std::move(manifest), options), options);
}

}  // namespace driftgate::cli
