#include "cli/flags/flags.h"
#include "cli/gate_commands.h"

namespace driftgate::cli::flags {

namespace {

/// These are not in the help.
void add_commands_for_ctest(CLI::App& app, Invocation& call) {
  const auto [discovering, discover_options] = add_command(app, "discover", "", call, discover);
  discovering.group("");
  add_shard(discovering, discover_options.shard);
  add_action(app, "note-source", "", call, [&] { return note_source(call.common); }).group("");
  add_action(app, "note-baselines", "", call, [&] {
    return note_baselines(call.common);
  }).group("");
  add_action(app, "finish", "", call, [&] { return finish(call.common); }).group("");
}

}  // namespace

void add_gate_commands(CLI::App& app, Invocation& call) {
  const auto [running, run_options] =
      add_command(app, "run", "Gate tests without ctest", call, run);
  add_gate_settings(running, call.common);
  add_selection(running, run_options.selection);
  add_shard(running, run_options.selection.shard);
  running.add_option("--against", call.common.against,
                     "A build folder to time against in pairs, or none (DRIFTGATE_AGAINST)");
  running.add_option("--worker", run_options.worker, "Only this executable's tests");
  running.add_flag("--list", run_options.list, "Print the tests' names, and run nothing");
  running.add_flag("--ctest", run_options.ctest)->needs("--worker")->needs("--case")->group("");
  running.footer("Example: driftgate run --build build -R '^linalg/' --shard 2/4");

  add_commands_for_ctest(app, call);
}

}  // namespace driftgate::cli::flags
