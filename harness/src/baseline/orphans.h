#pragma once

#include <set>
#include <string>
#include <vector>

#include "baseline/folder.h"
#include "baseline/project_file.h"

namespace driftgate::baseline {

/// A baseline of a test that a build does not have.
struct Orphan {
  std::string machine;
  std::filesystem::path file;
  std::string case_name = {};
  std::string problem = {};  ///< Why the file cannot be read, and has no name.
};

/// All of a build.
struct Suite {
  std::set<std::string> names;
  std::set<std::string> machines;  ///< The classes that its tests have here.
};

/// A build cannot speak for another architecture, nor without libtorch or CUDA for the builds that
/// have them: those may have more tests. So their classes are left out, as are optional cases.
std::vector<Orphan> find_orphans(const Folder& folder, const ProjectFile& project,
                                 const Suite& suite);

}  // namespace driftgate::baseline
