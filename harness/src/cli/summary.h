#pragma once

#include "cli/project.h"
#include "core/outcome.h"
#include "core/test_note.h"

namespace driftgate::cli {

TestNote note_of(const CaseOutcome& outcome, const Project& project);

/// Where discovery leaves the names of all tests, of every shard. There is no such file while an
/// executable cannot be listed.
std::filesystem::path names_file(const runner::Manifest& manifest);

}  // namespace driftgate::cli
