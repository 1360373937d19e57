#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "gate/limits.h"

namespace driftgate::baseline {

/// `driftgate.json`. Cases are named as for `matches_case`.
struct ProjectFile : gate::ProjectLimits {
  std::map<std::string, std::string> quarantines = {};  ///< The reason for each case.
  std::set<std::string> optional = {};                  ///< Cases that not every build has.
  std::map<std::string, std::vector<std::string>> metrics = {};  ///< What each case is gated on.

  /// The reason, or "" if the test is not in quarantine.
  std::string quarantine_of(const std::string& test_name) const;
  bool is_optional(const std::string& test_name) const;
  /// The "metrics" of the strongest entry that has some for this test, or none.
  std::vector<std::string> metrics_of(const std::string& test_name) const;
};

/// Throws unless a case may choose this: a metric, a family such as `gpu.*`, or `*` for all.
void check_chosen_metric(const std::string& name);

std::filesystem::path project_file_in(const std::filesystem::path& folder);

/// The checked content of `driftgate.json` in a baseline folder. The file is optional.
ProjectFile read_project_file(const std::filesystem::path& folder);

/// The file's text with new names for these entries of "cases", and its comments and layout as
/// they are. Throws if a new name has an entry already.
std::string with_cases_renamed(const std::filesystem::path& folder,
                               const std::map<std::string, std::string>& new_names);

}  // namespace driftgate::baseline
