#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "baseline/folder.h"
#include "baseline/metric_choice.h"
#include "baseline/project_file.h"

namespace driftgate::baseline {

/// A baseline of a test that a build does not have, or of a metric that a test does not choose.
struct Orphan {
  std::string machine;
  std::filesystem::path file;
  std::string case_name = {};
  std::string metric = {};   ///< Empty for the whole file.
  std::string problem = {};  ///< Why the file cannot be read, and has no name.
};

/// All of a build.
struct Suite {
  std::set<std::string> names;
  std::set<std::string> machines;                    ///< The classes that its tests have here.
  std::map<std::string, MetricChoice> choices = {};  ///< By test. Any other has every metric.
};

/// A build cannot speak for another architecture or build type, nor without libtorch or CUDA for
/// the builds that have them: those may have more tests. So their classes are left out, as are
/// optional cases.
std::vector<Orphan> find_orphans(const Folder& folder, const ProjectFile& project,
                                 const Suite& suite);

/// A file that this leaves with no metric goes too.
void remove_orphans(const Folder& folder, const std::vector<Orphan>& orphans);

/// The entries of `driftgate.json` that fit no test and no baseline, as a misspelt name does.
std::vector<std::string> unused_entries(const Folder& folder, const ProjectFile& project,
                                        const std::set<std::string>& tests);

}  // namespace driftgate::baseline
