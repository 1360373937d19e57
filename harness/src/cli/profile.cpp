#include <fmt/format.h>

#include "cli/measuring_commands.h"
#include "cli/project.h"
#include "cli/selection.h"
#include "runner/launcher.h"

namespace driftgate::cli {
namespace {

void save_callgrind_profile(runner::Launcher& launcher, const CaseSpec& spec,
                            const std::string& file) {
  if (spec.on_gpu()) {
    throw Error(
        "CUDA does not run under Callgrind; name a profiler, as in `driftgate profile CASE "
        "-- nsys profile`");
  }
  protocol::RunPass pass;
  pass.kind = protocol::PassKind::Count;
  pass.method = protocol::CountMethod::Callgrind;
  pass.calls = 1;
  // The first dump is of the empty loop.
  write_file(std::filesystem::absolute(file),
             read_file(launcher.run_under_callgrind(spec, pass).dumps.at(1)));
  fmt::print("Saved the profile of one call in {}; KCachegrind opens it.\n", file);
}

}  // namespace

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
    save_callgrind_profile(launcher, test.spec, options.output);
  } else if (const int status = launcher.run_under(options.profiler, test.spec); status != 0) {
    throw Error(options.profiler.front() + " " + runner::describe_status(status));
  }
  return 0;
}

}  // namespace driftgate::cli
