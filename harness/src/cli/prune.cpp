#include <fmt/format.h>

#include "baseline/orphans.h"
#include "cli/baseline_commands.h"
#include "cli/descriptions.h"
#include "cli/project.h"
#include "cli/selection.h"
#include "core/error.h"
#include "report/format.h"
#include "report/records.h"
#include "report/summary.h"
#include "runner/built_from.h"
#include "runner/expectations.h"
#include "runner/git.h"
#include "runner/kept_copies.h"

namespace driftgate::cli {
namespace {

/// Throws unless the build has all the tests that the source has.
std::vector<runner::Listed> all_tests(const Project& project, runner::MachineLock& lock) {
  if (runner::is_behind(project.manifest, runner::current_revision(project.manifest.source))) {
    throw Error(fmt::format("{} was built from other code, and may lack new tests; build it first",
                            project.manifest.build.string()));
  }
  return select(runner::list_cases(project.manifest, project.settings, lock), {});
}

std::vector<baseline::Orphan> orphans_of(const Project& project,
                                         const std::vector<runner::Listed>& tests) {
  const runner::Expectations expectations(project.settings);
  baseline::Suite suite{names_of(tests), {}};
  for (const runner::Listed& listed : tests) {
    Descriptions descriptions(*listed.target, project.settings);
    for (const CaseSpec& spec : listed.cases) {
      if (spec.problem.empty()) {
        suite.machines.insert(expectations.count_class(descriptions.of(spec)));
        suite.choices[spec.name] = expectations.choice_of(spec);
      }
    }
  }
  return baseline::find_orphans(expectations.folder(), expectations.project(), suite);
}

std::vector<baseline::Orphan> baselines_named(const std::vector<std::string>& names,
                                              const baseline::Folder& folder) {
  const std::vector<std::string> machines = folder.machines();
  std::vector<baseline::Orphan> found;
  for (const std::string& name : std::set(names.begin(), names.end())) {
    const std::size_t before = found.size();
    for (const std::string& machine : machines) {
      if (std::filesystem::exists(folder.path_of(machine, name))) {
        found.push_back({machine, folder.path_of(machine, name), name});
      }
    }
    if (found.size() == before) {
      throw Error(fmt::format("there is no baseline of '{}' in {}", name, folder.root().string()));
    }
  }
  return found;
}

}  // namespace

int prune(const CommonOptions& common, const PruneOptions& options) {
  const bool named = !options.names.empty();
  const Project project = named ? open_project_or_folder(common) : open_project(common);
  const baseline::Folder folder(project.settings.baselines);
  runner::MachineLock lock(project.settings.lock_folder);
  lock.hold(runner::MachineLock::Mode::Shared);
  const auto tests = named ? std::vector<runner::Listed>() : all_tests(project, lock);
  const auto orphans = named ? baselines_named(options.names, folder) : orphans_of(project, tests);

  report::Records records{{"case_name", "machine", "file", "metric"}};
  for (const baseline::Orphan& orphan : orphans) {
    if (!orphan.problem.empty()) {
      throw Error("nothing was removed, because a file may be no baseline: " + orphan.problem);
    }
    records.rows.push_back({orphan.case_name, orphan.machine,
                            orphan.file.lexically_relative(folder.root()), orphan.metric});
  }
  const bool removes = !options.dry_run && !options.check;
  if (removes && !orphans.empty()) {
    lock.hold(runner::MachineLock::Mode::Alone);
    baseline::remove_orphans(folder, orphans);
    runner::KeptCopies(project.settings).prune();
  }
  lock.hold(runner::MachineLock::Mode::Free);

  if (common.json) {
    fmt::print("{}", records.json());
  } else if (orphans.empty()) {
    fmt::print("No baseline is orphaned.\n");
  } else {
    fmt::print("{}{} {}.\n", records.text(),
               removes ? "Removed" : "`driftgate baseline prune` would remove",
               report::counted(orphans.size(), "orphaned baseline"));
  }
  const auto unused =
      named ? std::vector<std::string>()
            : baseline::unused_entries(folder, baseline::read_project_file(folder.root()),
                                       names_of(tests));
  fmt::print(stderr, "{}", report::unused_entries_text(unused));
  return options.check && orphans.size() + unused.size() != 0 ? kFailedStatus : 0;
}

}  // namespace driftgate::cli
