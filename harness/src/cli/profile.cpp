#include <fmt/format.h>

#include "cli/measuring_commands.h"
#include "cli/project.h"
#include "cli/selection.h"
#include "core/file.h"
#include "runner/instruction_counts.h"

namespace driftgate::cli {

int profile(const CommonOptions& common, const ProfileOptions& options) {
  const Project project = open_project(common);
  runner::MachineLock lock(project.settings.lock_folder);
  Selection one;
  one.names = {options.case_name};
  const auto tests = select(runner::list_cases(project.manifest, project.settings, lock), one);
  runner::Launcher launcher(*tests.front().target, project.settings);
  const auto test = launcher.describe(options.case_name, protocol::PassKind::Profile);
  if (!test.device_absent.empty()) {
    throw Error(options.case_name + " needs a GPU, and " + test.device_absent);
  }
  const Descriptor gpu = lock.take_gpu(test.gpu_id);
  lock.hold(runner::MachineLock::Mode::Shared);
  if (options.profiler.empty()) {
    write_file(std::filesystem::absolute(options.output),
               runner::callgrind_file(launcher, test.spec));
    fmt::print("Saved the profile of one call in {}; KCachegrind opens it.\n", options.output);
  } else if (const int status = launcher.run_under(options.profiler, test.spec); status != 0) {
    throw Error(options.profiler.front() + " " + runner::describe_status(status));
  }
  return 0;
}

}  // namespace driftgate::cli
