#include "cli/baseline_commands.h"
#include "cli/flags/flags.h"

namespace driftgate::cli::flags {

void add_baseline_commands(CLI::App& app, Invocation& call) {
  CLI::App& baseline = *app.add_subcommand("baseline", "Record and inspect baselines");
  baseline.require_subcommand(1);

  const auto [refreshing, refresh_options] =
      add_command(baseline, "refresh", "Measure anew, and store what has moved", call, refresh);
  add_gate_settings(refreshing, call.common);
  add_selection(refreshing, refresh_options.selection);
  refreshing.add_flag("--replace-toolchain", refresh_options.replace_toolchain,
                      "Replace baselines that another compiler, libtorch or driver made");
  refreshing.add_flag("--new-machine", refresh_options.new_machine,
                      "Record only for classes of machine that have no baselines at all");
  refreshing.add_flag("--rewrite", refresh_options.rewrite,
                      "Store times even if they have not moved");
  refreshing.add_flag("--allow-busy", refresh_options.allow_busy,
                      "Store times even if other programs keep the machine busy");
  refreshing.footer("Example: driftgate baseline refresh --build build -R '^linalg/'");

  const auto [auditing, status_options] =
      add_command(baseline, "status", "List missing, stale and orphaned baselines", call, status);
  add_gate_settings(auditing, call.common);
  add_selection(auditing, status_options.selection);
  auditing.add_flag("--check", status_options.check, "Exit with 1 if there are any");
}

}  // namespace driftgate::cli::flags
