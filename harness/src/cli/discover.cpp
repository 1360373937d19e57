#include <fmt/format.h>

#include "cli/gate_commands.h"
#include "cli/project.h"
#include "cli/selection.h"
#include "cli/shard.h"
#include "cli/summary.h"
#include "core/file.h"
#include "core/json.h"
#include "report/ctest.h"
#include "runner/built_from.h"
#include "runner/catalogue.h"
#include "runner/other_build.h"

namespace driftgate::cli {
namespace {

/// All that the scripts are made from.
std::string inputs_of(const runner::Manifest& manifest) {
  std::string stamp = fmt::format("{} {}\n{}", own_executable().string(),
                                  file_stamp(own_executable()), read_file(manifest.file));
  for (const runner::Target& target : manifest.targets) {
    stamp += file_stamp(target.executable) + "\n";
  }
  return stamp;
}

std::vector<report::CTestTest> tests_of(const runner::Listed& listed,
                                        const runner::Manifest& manifest, const Shard& shard) {
  const runner::Target& target = *listed.target;
  if (!listed.failure.empty()) {
    std::vector<std::string> labels = target.labels;
    labels.emplace_back("driftgate");
    const bool built = std::filesystem::exists(target.executable);
    return {report::failing_test(target.name + (built ? "_NOT_LISTED" : "_NOT_BUILT"),
                                 listed.failure, labels)};
  }
  std::vector<std::string> run{own_executable(), "run", "--ctest", "--build", manifest.build};
  if (manifest.multi_config) {
    run.insert(run.end(), {"--config", manifest.config});
  }
  run.insert(run.end(), {"--worker", target.executable});
  std::vector<report::CTestTest> tests;
  for (const CaseSpec& spec : listed.cases) {
    if (!shard.holds(spec.name)) {
      continue;
    }
    if (spec.problem.empty()) {
      tests.push_back({spec.name, run, spec.labels, spec.on_gpu()});
      tests.back().command.push_back("--case=" + spec.name);
    } else {
      tests.push_back(report::failing_test(spec.name, spec.problem, spec.labels));
    }
  }
  return tests;
}

}  // namespace

int discover(const CommonOptions& common, const DiscoverOptions& options) {
  const auto [manifest, settings] = open_project_for_listing(common);
  const Shard shard(options.shard);
  const auto folder = manifest.scratch() / shard.folder();
  fmt::print("{}", folder.string());
  const auto stamp_file = folder / "stamp";
  const std::string inputs = inputs_of(manifest);
  if (std::filesystem::exists(stamp_file) && read_file(stamp_file) == inputs) {
    return 0;
  }
  runner::MachineLock lock(settings.lock_folder);
  const std::vector<runner::Listed> all = runner::list_cases(manifest, settings, lock);
  bool complete = true;
  for (const runner::Listed& listed : all) {
    complete = complete && listed.failure.empty();
    write_file(folder / (listed.target->name + ".cmake"),
               report::ctest_script(tests_of(listed, manifest, shard)));
  }
  if (complete) {
    write_file(names_file(manifest), dump(names_of(all), -1));
  } else {
    std::filesystem::remove(names_file(manifest));
  }
  // A failure may lie outside the build, such as a missing library, so it is tried again.
  write_file(stamp_file, complete ? inputs : "");
  return 0;
}

int note_source(const CommonOptions& common) {
  runner::note_source(open_project_for_listing(common).manifest);
  return 0;
}

int note_baselines(const CommonOptions& common) {
  try {
    runner::note_baselines(open_project(common).settings);
  } catch (const std::exception& error) {
    fmt::print(stderr, "driftgate: warning: {}\n", error.what());
  }
  return 0;
}

}  // namespace driftgate::cli
