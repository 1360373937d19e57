#pragma once

#include <filesystem>

#include "gate/limits.h"

namespace driftgate::baseline {

/// The checked content of `driftgate.json` in a baseline folder. The file is optional.
gate::ProjectLimits read_project_file(const std::filesystem::path& folder);

}  // namespace driftgate::baseline
