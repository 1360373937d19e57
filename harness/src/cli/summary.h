#pragma once

#include <set>

#include "cli/project.h"
#include "core/outcome.h"
#include "core/revision.h"
#include "core/test_note.h"
#include "report/summary.h"

namespace driftgate::cli {

TestNote note_of(const CaseOutcome& outcome, const Project& project);

/// `all_tests` is null unless every test of the build has run. Only then can a test be missed.
report::Summary sum_up(const Project& project, std::vector<TestNote> notes,
                       const Revision& checkout, const std::set<std::string>* all_tests);

/// Where discovery leaves the names of all tests, of every shard. There is no such file while an
/// executable cannot be listed.
std::filesystem::path names_file(const runner::Manifest& manifest);

}  // namespace driftgate::cli
