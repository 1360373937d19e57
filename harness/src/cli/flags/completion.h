#pragma once

#include "cli/flags/flags.h"

namespace driftgate::cli::flags {

/// `completion`, and the hidden `complete` that its scripts call, which walks `app`.
void add_completion_commands(CLI::App& app, Invocation& call);

}  // namespace driftgate::cli::flags
