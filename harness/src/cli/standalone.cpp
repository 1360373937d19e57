#include <fmt/format.h>

#include <cstdlib>

#include "cli/baseline_commands.h"
#include "cli/gate_commands.h"
#include "cli/measuring_commands.h"
#include "cli/project.h"
#include "core/error.h"
#include "core/machine_class.h"
#include "core/text.h"
#include "standalone/builder.h"

namespace driftgate::cli {
namespace {

/// A source for CMake needs none, and a wrong one must fail its test, not its build.
runner::Settings settings_for(const CommonOptions& common, const StandaloneOptions& how) {
  return how.generate.empty() ? open_project_or_folder(common).settings : runner::Settings();
}

std::filesystem::path built(const runner::Settings& settings, const standalone::Source& source,
                            const std::vector<std::string>& targets, const StandaloneOptions& how) {
  // The compiler must not disturb a test that is being timed.
  runner::MachineLock lock(settings.lock_folder);
  lock.hold(runner::MachineLock::Mode::Shared);
  return standalone::build(source, {targets, how.include_folders, how.libraries},
                           private_file("kit"));
}

int act_on(CommonOptions common, const runner::Settings& settings, const standalone::Source& source,
           const std::vector<std::string>& targets, const StandaloneOptions& how) {
  if (!how.generate.empty()) {
    standalone::write_source(source, how.generate);
    return 0;
  }
  common.build = built(settings, source, targets, how);
  // Classes of their own, so that a project in the same folder does not take them for its orphans.
  common.profile = kStandaloneProfile + (settings.profile.empty() ? "" : "-" + settings.profile);
  if (how.save) {
    return refresh(common, how.saving);
  }
  RunOptions gating;
  gating.worker = std::filesystem::path(common.build) / standalone::kExecutable;
  return how.gate ? run(common, gating) : measure(common, how.measure);
}

}  // namespace

int measure_model(const CommonOptions& common, const ModelOptions& options) {
  const runner::Settings settings = settings_for(common, options.how);
  const model::OutputRequest& outputs = options.outputs;
  if (!outputs.names.empty() || outputs.print || !outputs.saved.empty()) {
    const auto folder =
        built(settings, standalone::outputs_source(options.flags, outputs), {"model"}, options.how);
    const auto [status, output] = runner::run_to_end({{folder / standalone::kExecutable}});
    if (status != 0) {
      throw Error(output.empty() ? "the model " + runner::describe_status(status)
                                 : std::string(trim(output)));
    }
    fmt::print(common.json ? stderr : stdout, "{}", output);
  }
  CommonOptions timed = common;
  // A mere measurement asks for a model's speed, and its counts would take longer than that.
  if (!options.how.gate && !options.how.save && settings.metrics.names().empty()) {
    timed.metrics = "time,gpu.time,gpu.kernels,gpu.peak_bytes";
  }
  return act_on(timed, settings, standalone::model_source(options.flags), {"model"}, options.how);
}

int measure_snippet(const CommonOptions& common, const SnippetOptions& options) {
  using Targets = std::vector<std::string>;
  return act_on(common, settings_for(common, options.how),
                standalone::snippet_source(options.flags, options.how.generate),
                options.flags.no_torch ? Targets{"plain"} : Targets{"tensors", "all_of_torch"},
                options.how);
}

}  // namespace driftgate::cli
