#include "baseline/orphans.h"

#include <algorithm>
#include <unordered_set>

#include "baseline/case_path.h"
#include "core/error.h"
#include "core/machine_class.h"
#include "core/text.h"

namespace driftgate::baseline {
namespace {

std::string architecture_of(const std::string& machine) {
  return machine.substr(0, machine.find('-'));
}

std::string build_type_of(const std::string& machine) {
  const auto parts = split(machine.substr(0, machine.find_first_of("+@")), '-');
  return parts.size() < 2 ? "" : parts[parts.size() - 2];
}

bool needs_torch(const std::string& machine) {
  return !machine.substr(0, machine.find_first_of("+@")).ends_with("-notorch");
}

bool speaks_for(const Suite& suite, const std::string& machine) {
  const bool is_standalone = machine.contains(std::string("+") + kStandaloneProfile);
  return is_class_name(machine) && !is_standalone &&
         std::ranges::any_of(suite.machines, [&](const std::string& own) {
           return architecture_of(own) == architecture_of(machine) &&
                  build_type_of(own) == build_type_of(machine) &&
                  (needs_torch(own) || !needs_torch(machine)) &&
                  (needs_cuda_build(own) || !needs_cuda_build(machine));
         });
}

/// A file that cannot be read is left for its test to report.
std::vector<Orphan> unchosen_metrics(const Folder& folder, const std::string& machine,
                                     const std::string& test, const MetricChoice& choice) {
  std::vector<Orphan> orphans;
  try {
    const Baseline file = folder.load(machine, test).value_or(Baseline());
    for (const auto& [metric, stored] : file.metrics) {
      if (!choice.includes(metric)) {
        orphans.push_back({machine, folder.path_of(machine, test), test, metric});
      }
    }
  } catch (const Error&) {
    return {};
  }
  return orphans;
}

}  // namespace

std::vector<Orphan> find_orphans(const Folder& folder, const ProjectFile& project,
                                 const Suite& suite) {
  std::unordered_set<std::string> paths;
  for (const std::string& name : suite.names) {
    paths.insert(case_path(name));
  }
  std::vector<Orphan> orphans;
  for (const std::string& machine : folder.machines()) {
    if (!speaks_for(suite, machine)) {
      continue;
    }
    const std::size_t prefix = (folder.root() / machine / "").native().size();
    for (const std::filesystem::path& file : folder.files(machine)) {
      if (paths.contains(file.native().substr(prefix))) {
        continue;
      }
      Orphan orphan{machine, file};
      try {
        orphan.case_name = read_baseline(file).case_name;
      } catch (const Error& error) {
        orphan.problem = error.what();
      }
      if (!project.is_optional(orphan.case_name)) {
        orphans.push_back(std::move(orphan));
      }
    }
    for (const auto& [test, choice] : suite.choices) {
      if (!choice.names().empty() && !project.is_optional(test)) {
        orphans.append_range(unchosen_metrics(folder, machine, test, choice));
      }
    }
  }
  return orphans;
}

void remove_orphans(const Folder& folder, const std::vector<Orphan>& orphans) {
  for (const Orphan& orphan : orphans) {
    if (orphan.metric.empty()) {
      folder.remove(orphan.file);
    } else {
      Baseline rest = read_baseline(orphan.file);
      rest.metrics.erase(orphan.metric);
      folder.save({{orphan.machine, std::move(rest)}});
    }
  }
}

std::vector<std::string> unused_entries(const Folder& folder, const ProjectFile& project,
                                        const std::set<std::string>& tests) {
  std::vector<std::string> unused;
  for (const auto& [pattern, limits] : project.cases) {
    const auto fits = [&, &entry = pattern](const std::string& name) {
      return matches_case(entry, name);
    };
    // A misspelt quarantine shows itself, and a test that crashes never gets a baseline.
    if (!project.is_optional(pattern) && !project.quarantines.contains(pattern) &&
        !tests.contains(pattern) && std::ranges::none_of(tests, fits)) {
      unused.push_back(pattern);
    }
  }
  if (!unused.empty()) {
    folder.for_each([&](const std::string& /*machine*/, const Baseline& baseline) {
      std::erase_if(unused,
                    [&](const auto& entry) { return matches_case(entry, baseline.case_name); });
    });
  }
  return unused;
}

}  // namespace driftgate::baseline
