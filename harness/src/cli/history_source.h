#pragma once

#include <filesystem>

#include "core/error.h"
#include "history/series.h"

namespace driftgate::cli {

/// What git knows in the repository that holds `source`: nothing, if there is none.
history::Ancestry ancestry_of(const std::filesystem::path& source);

/// To be called after adding results: stores the order of their commits, where git is sure of it.
void remember_order(const db::Store& store, const std::filesystem::path& source);

/// Says why a reader that has been through all its series found no point.
Error nothing_fits(const db::Store& store, const history::SeriesReader& reader,
                   const history::Filter& filter);

/// Tells on standard error of the results that a reader left out because of dirty trees.
void mention_dirty_results(const history::SeriesReader& reader);

}  // namespace driftgate::cli
