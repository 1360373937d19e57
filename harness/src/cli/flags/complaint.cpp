#include "cli/flags/complaint.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/misspelling.h"

namespace driftgate::cli::flags {
namespace {

/// The commands at or below `command`, or its flags, of which `typed` may be a slip.
void add_suggestions(const CLI::App& command, const std::string& path, const std::string& typed,
                     std::vector<std::string>& found) {
  if (typed.starts_with("--")) {
    for (const CLI::Option* option : command.get_options()) {
      for (const std::string& name : option->get_lnames()) {
        if (is_slip_for(typed.substr(2, typed.find('=') - 2), name)) {
          found.push_back("--" + name);
        }
      }
    }
    return;
  }
  for (const CLI::App* below :
       command.get_subcommands([](const CLI::App* one) { return !one->get_group().empty(); })) {
    if (is_slip_for(typed, below->get_name())) {
      found.push_back(path + below->get_name());
    }
    add_suggestions(*below, path + below->get_name() + " ", typed, found);
  }
}

}  // namespace

std::string complaint(const CLI::App* app, const CLI::Error& error) {
  const CLI::App* command = app;
  while (!command->get_subcommands().empty()) {
    command = command->get_subcommands().front();
  }
  const std::vector<std::string> unknown = app->remaining(true);
  std::vector<std::string> found;
  if (!unknown.empty()) {
    add_suggestions(*command, "", unknown.front(), found);
  }
  const bool lacks_command = !unknown.empty() && command->get_require_subcommand_min() != 0;
  return fmt::format("{}\n{}\n",
                     lacks_command ? "There is no command '" + unknown.front() + "'" : error.what(),
                     found.empty() ? "Run with --help for more information."
                                   : fmt::format("Did you mean {}?", fmt::join(found, " or ")));
}

}  // namespace driftgate::cli::flags
