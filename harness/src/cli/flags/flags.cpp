#include "cli/flags/flags.h"

namespace driftgate::cli::flags {

CLI::App& add_action(CLI::App& parent, const char* name, const char* summary, Invocation& call,
                     std::function<int()> action) {
  CLI::App& command = *parent.add_subcommand(name, summary);
  command.callback([&call, action = std::move(action)] { call.action = action; });
  CommonOptions& common = call.common;
  command.add_option("--build", common.build, "The CMake build folder (default: . or build)");
  command.add_option("-C,--config", common.config, "The configuration of a multi-config build");
  command.add_option("--db", common.db, "The history (DRIFTGATE_DB)");
  command.add_flag("--json", common.json, "Print JSON");
  return command;
}

void add_baseline_folder(CLI::App& command, CommonOptions& common) {
  command.add_option("--baselines", common.baselines, "The baseline folder (DRIFTGATE_BASELINES)");
}

void add_gate_settings(CLI::App& command, CommonOptions& common) {
  add_baseline_folder(command, common);
  command.add_option("--metrics", common.metrics, "Comma-separated metrics (DRIFTGATE_METRICS)");
  command.add_option("--require", common.require,
                     "Devices and metrics whose absence is a failure (DRIFTGATE_REQUIRE)");
  command.add_option("--profile", common.profile,
                     "A label that gives a toolchain its own baselines (DRIFTGATE_PROFILE)");
  command.add_option("--timeout", common.timeout,
                     "Seconds that a setup or one call may take (DRIFTGATE_TIMEOUT, 60)");
  command.add_option("--lock-dir", common.lock_dir,
                     "The folder of the machine-wide lock (DRIFTGATE_LOCK_DIR, /tmp)");
}

void add_names(CLI::App& command, std::vector<std::string>& names) {
  // One at a time: as a list option, a name such as "[a,b]" would be split.
  command
      .add_option_function<std::string>(
          "--case", [&](const std::string& name) { names.push_back(name); },
          "A test's exact name; may be repeated")
      ->trigger_on_parse();
}

void add_name_selection(CLI::App& command, Selection& selection) {
  add_names(command, selection.names);
  command.add_option("-R,--tests-regex", selection.include, "Only tests whose name matches");
  command.add_option("-E,--exclude-regex", selection.exclude, "No tests whose name matches");
}

void add_selection(CLI::App& command, Selection& selection) {
  add_name_selection(command, selection);
  command.add_option("-L,--label-regex", selection.label, "Only tests with a label that matches");
  command.add_option("--label-exclude", selection.exclude_label, "No tests with such a label");
}

void add_shard(CLI::App& command, std::string& shard) {
  command.add_option("--shard", shard, "Only one part of the tests, such as 2/4")
      ->envname("DRIFTGATE_SHARD");
}

}  // namespace driftgate::cli::flags
