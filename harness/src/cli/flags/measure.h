#pragma once

#include "cli/flags/flags.h"
#include "cli/measuring_commands.h"

namespace driftgate::cli::flags {

/// A flag that scripts also write as `--flag true`. Any other word after it is given to `stray`.
CLI::Option* add_switch(CLI::App& command, const std::string& name, bool& value,
                        const std::string& help,
                        std::function<void(const std::string&)> stray = {});

/// Returns the flags that it has added.
std::vector<CLI::Option*> add_measure_flags(
    CLI::App& command, MeasureOptions& options,
    const std::function<void(const std::string&)>& stray = {});

void add_standalone_commands(CLI::App& app, Invocation& call);

}  // namespace driftgate::cli::flags
