#include "baseline/orphans.h"

#include <algorithm>
#include <unordered_set>

#include "baseline/case_path.h"
#include "core/error.h"
#include "core/machine_class.h"

namespace driftgate::baseline {
namespace {

std::string architecture_of(const std::string& machine) {
  return machine.substr(0, machine.find('-'));
}

bool needs_torch(const std::string& machine) {
  return !machine.substr(0, machine.find_first_of("+@")).ends_with("-notorch");
}

bool speaks_for(const Suite& suite, const std::string& machine) {
  const bool is_standalone =
      machine.find(std::string("+") + kStandaloneProfile) != std::string::npos;
  return is_class_name(machine) && !is_standalone &&
         std::ranges::any_of(suite.machines, [&](const std::string& own) {
           return architecture_of(own) == architecture_of(machine) &&
                  (needs_torch(own) || !needs_torch(machine)) &&
                  (needs_cuda_build(own) || !needs_cuda_build(machine));
         });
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
  }
  return orphans;
}

}  // namespace driftgate::baseline
