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

std::filesystem::path built(const CommonOptions& common, const standalone::Source& source,
                            const std::vector<std::string>& targets, const StandaloneOptions& how) {
  // The compiler must not disturb a test that is being timed.
  runner::MachineLock lock(open_project_or_folder(common).settings.lock_folder);
  lock.hold(runner::MachineLock::Mode::Shared);
  return standalone::build(source, {targets, how.include_folders, how.libraries},
                           private_file("kit"));
}

int act_on(CommonOptions common, const standalone::Source& source,
           const std::vector<std::string>& targets, const StandaloneOptions& how) {
  if (!how.generate.empty()) {
    standalone::write_source(source, how.generate);
    return 0;
  }
  common.build = built(common, source, targets, how);
  // Classes of their own, so that a project in the same folder does not take them for its orphans.
  const std::string profile = open_project(common).settings.profile;
  common.profile = kStandaloneProfile + (profile.empty() ? "" : "-" + profile);
  if (how.save) {
    return refresh(common, how.saving);
  }
  return how.gate ? run(common, {}) : measure(common, how.measure);
}

}  // namespace

int measure_model(const CommonOptions& common, const ModelOptions& options) {
  const model::OutputRequest& outputs = options.outputs;
  if (!outputs.names.empty() || outputs.print || !outputs.saved.empty()) {
    const auto folder =
        built(common, standalone::outputs_source(options.flags, outputs), {"model"}, options.how);
    const auto [status, output] = runner::run_to_end({{folder / standalone::kExecutable}});
    if (status != 0) {
      throw Error(output.empty() ? "the model " + runner::describe_status(status)
                                 : std::string(trim(output)));
    }
    fmt::print(common.json ? stderr : stdout, "{}", output);
  }
  CommonOptions timed = common;
  // Counting a large model's instructions takes minutes, so a mere measurement leaves it out.
  const char* chosen = std::getenv("DRIFTGATE_METRICS");
  if (!options.how.gate && !options.how.save && common.metrics.empty() &&
      (chosen == nullptr || *chosen == '\0')) {
    timed.metrics = "time,gpu.time,gpu.kernels,gpu.peak_bytes";
  }
  return act_on(timed, standalone::model_source(options.flags), {"model"}, options.how);
}

int measure_snippet(const CommonOptions& common, const SnippetOptions& options) {
  using Targets = std::vector<std::string>;
  return act_on(common, standalone::snippet_source(options.flags, options.how.generate),
                options.flags.no_torch ? Targets{"plain"} : Targets{"tensors", "all_of_torch"},
                options.how);
}

}  // namespace driftgate::cli
