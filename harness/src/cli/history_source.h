#pragma once

#include <filesystem>

#include "history/timeline.h"

namespace driftgate::cli {

/// What git knows in the repository that holds `source`: nothing, if there is none.
history::Ancestry ancestry_of(const std::filesystem::path& source);

/// To be called after adding results: stores the order of their commits, where git is sure of it.
void remember_order(const db::Store& store, const std::filesystem::path& source);

}  // namespace driftgate::cli
