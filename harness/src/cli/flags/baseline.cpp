#include "cli/baseline_commands.h"
#include "cli/data_branch_commands.h"
#include "cli/flags/flags.h"

namespace driftgate::cli::flags {
namespace {

template <class Options>
void add_update_flags(CLI::App& command, Options& options) {
  command.add_flag("--replace-toolchain", options.replace_toolchain,
                   "Replace baselines that another compiler, libtorch or driver made");
  command.add_option("--reason", options.reason, "Why; it is stored in each baseline that changes");
}

void add_refresh(CLI::App& baseline, Invocation& call) {
  const auto [command, options] =
      add_command(baseline, "refresh", "Measure anew, and store what has moved", call, refresh);
  add_gate_settings(command, call.common);
  add_selection(command, options.selection);
  add_shard(command, options.selection.shard);
  add_update_flags(command, options);
  command.add_flag(
      "--new-machine", options.new_machine,
      "Record only for classes of machine that have no baselines at all, if there are any");
  command.add_flag("--rewrite", options.rewrite, "Store times even if they have not moved");
  command.add_flag("--allow-busy", options.allow_busy,
                   "Store times even if other programs keep the machine busy");
  command.footer("Example: driftgate baseline refresh --build build -R '^linalg/'");
}

void add_accept(CLI::App& baseline, Invocation& call) {
  const auto [command, options] = add_command(
      baseline, "accept", "Adopt the results that CI has stored, without measuring", call, accept);
  command.add_option("databases", options.databases,
                     "Histories, or folders of them (default: the project's own)");
  add_baseline_folder(command, call.common);
  command.add_option("--metrics", call.common.metrics, "Only these metrics (DRIFTGATE_METRICS)");
  add_name_selection(command, options.selection);
  add_update_flags(command, options);
  command.footer("Example: driftgate baseline accept cpu.db gpu.db --reason 'Check the bounds'");
}

void add_status(CLI::App& baseline, Invocation& call) {
  const auto [command, options] =
      add_command(baseline, "status", "List missing, stale and orphaned baselines", call, status);
  add_gate_settings(command, call.common);
  add_selection(command, options.selection);
  command.add_flag("--check", options.check, "Exit with 1 if there are any");
  command.footer("Example: driftgate baseline status --build build --check");
}

void add_rename(CLI::App& baseline, Invocation& call) {
  const auto [command, options] = add_command<RenameOptions>(
      baseline, "rename", "Give a case's baselines and history a new name", call, cli::rename);
  command.add_option("old", options.from, "A test, or a case with all its axis values")->required();
  command.add_option("new", options.to, "Its new name")->required();
  add_baseline_folder(command, call.common);
  command.footer("Example: driftgate baseline rename mm linalg/mm");
}

void add_prune(CLI::App& baseline, Invocation& call) {
  const auto [command, options] = add_command(
      baseline, "prune", "Remove the baselines of tests and metrics that are gone", call, prune);
  add_gate_settings(command, call.common);
  add_names(command, options.names);
  command.add_flag("--dry-run", options.dry_run, "List them, and remove nothing");
  command.add_flag("--check", options.check, "The same, and exit with 1 if there are any");
  command.footer("Example: driftgate baseline prune --build build --dry-run");
}

void add_data_branch_commands(CLI::App& app, Invocation& call) {
  CLI::App& history = *app.add_subcommand("history", "Keep results on a data branch");
  history.require_subcommand(1);
  const auto add = [&](const char* name, const char* summary, auto action) {
    const auto added = add_command(history, name, summary, call, action);
    added.command.add_option("--remote", added.options.remote, "A git remote, or its address")
        ->capture_default_str();
    added.command.add_option("--branch", added.options.branch, "The data branch")
        ->capture_default_str();
    return added;
  };

  const auto push = add("push", "Append histories to the data branch", push_history);
  push.command.add_option("databases", push.options.databases, "Histories, or folders of them")
      ->required();
  push.command.footer("Example: driftgate history push results/");

  const auto pull = add("pull", "Merge the data branch into the history", pull_history);
  add_baseline_folder(pull.command, call.common);
  pull.command.footer("Example: driftgate history pull --remote upstream");
  history.footer("Example: driftgate history pull");
}

}  // namespace

void add_baseline_commands(CLI::App& app, Invocation& call) {
  CLI::App& baseline = *app.add_subcommand("baseline", "Record, inspect and tidy baselines");
  baseline.require_subcommand(1);
  for (const auto add : {add_refresh, add_accept, add_status, add_rename, add_prune}) {
    add(baseline, call);
  }
  baseline.footer("Example: driftgate baseline refresh --build build");
  add_data_branch_commands(app, call);
}

}  // namespace driftgate::cli::flags
