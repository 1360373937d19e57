#pragma once

#include <filesystem>

#include "core/revision.h"

namespace driftgate::runner {

/// The checkout that holds `source`. All is unknown without git or outside a repository.
Revision current_revision(const std::filesystem::path& source);

/// The commit that git takes `name` for, such as `HEAD~2` or a tag. Nothing for a local branch.
std::optional<std::string> resolve_unless_branch(const std::filesystem::path& source,
                                                 const std::string& name);

}  // namespace driftgate::runner
