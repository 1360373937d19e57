#pragma once

#include <CLI/CLI.hpp>
#include <functional>
#include <memory>

#include "cli/options.h"

/// The command line. Each file here declares the flags of one family of commands.
namespace driftgate::cli::flags {

/// The shared flags' values, and the command that the words chose.
struct Invocation {
  CommonOptions common;
  std::function<int()> action;
};

/// A command with --build, --config, --db and --json.
CLI::App& add_action(CLI::App& parent, const char* name, const char* summary, Invocation& call,
                     std::function<int()> action);

template <class Options>
struct Command {
  CLI::App& command;
  Options& options;
};

/// The same, for a command that has options of its own.
template <class Options>
Command<Options> add_command(CLI::App& parent, const char* name, const char* summary,
                             Invocation& call,
                             int (*action)(const CommonOptions&, const Options&)) {
  const auto options = std::make_shared<Options>();
  return {add_action(parent, name, summary, call,
                     [&call, action, options] { return action(call.common, *options); }),
          *options};
}

void add_baseline_folder(CLI::App& command, CommonOptions& common);
/// That, and all else that bears on measuring.
void add_gate_settings(CLI::App& command, CommonOptions& common);
void add_names(CLI::App& command, std::vector<std::string>& names);
/// --case, -R and -E.
void add_name_selection(CLI::App& command, Selection& selection);
/// Those, and the labels.
void add_selection(CLI::App& command, Selection& selection);
void add_shard(CLI::App& command, std::string& shard);

void add_gate_commands(CLI::App& app, Invocation& call);
void add_baseline_commands(CLI::App& app, Invocation& call);
void add_history_commands(CLI::App& app, Invocation& call);
void add_exchange_commands(CLI::App& app, Invocation& call);
void add_measuring_commands(CLI::App& app, Invocation& call);

}  // namespace driftgate::cli::flags
