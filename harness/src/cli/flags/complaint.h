#pragma once

#include "cli/flags/flags.h"

namespace driftgate::cli::flags {

/// What is wrong with a command line. It names a word that is not known, and what may be meant.
std::string complaint(const CLI::App* app, const CLI::Error& error);

}  // namespace driftgate::cli::flags
