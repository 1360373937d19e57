#pragma once

#include <filesystem>

#include "core/revision.h"

namespace driftgate::runner {

/// The checkout that holds `source`. All is unknown without git or outside a repository.
Revision current_revision(const std::filesystem::path& source);

}  // namespace driftgate::runner
