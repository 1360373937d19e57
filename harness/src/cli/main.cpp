#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <csignal>

#include "cli/commands.h"
#include "cli/project.h"
#include "core/error.h"
#include "gate/calibration.h"
#include "runner/attempts.h"
#include "runner/interrupt.h"
#include "runner/valgrind_broker.h"

namespace driftgate::cli {
namespace {

/// The flags' values, and the command that the words chose.
struct Invocation {
  CommonOptions common;
  RunOptions run;
  RefreshOptions refresh;
  StatusOptions status;
  history::TrendQuery trend;
  CompareOptions compare;
  ProfileOptions profile;
  CalibrateOptions calibrate;
  int ctest = 0;
  int socket = -1;
  std::function<int()> action;
};

CLI::App& add_command(CLI::App& parent, const char* name, const char* summary, Invocation& call,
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

void add_gate_settings(CLI::App& command, CommonOptions& common) {
  command.add_option("--baselines", common.baselines, "The baseline folder (DRIFTGATE_BASELINES)");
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

void add_selection(CLI::App& command, Selection& selection) {
  // One at a time: as a list option, a name such as "[a,b]" would be split.
  command
      .add_option_function<std::string>(
          "--case", [&](const std::string& name) { selection.names.push_back(name); },
          "A test's exact name; may be repeated")
      ->trigger_on_parse();
  command.add_option("-R,--tests-regex", selection.include, "Only tests whose name matches");
  command.add_option("-E,--exclude-regex", selection.exclude, "No tests whose name matches");
  command.add_option("-L,--label-regex", selection.label, "Only tests with a label that matches");
  command.add_option("--label-exclude", selection.exclude_label, "No tests with such a label");
}

void add_baseline_commands(CLI::App& app, Invocation& call) {
  CLI::App& baseline = *app.add_subcommand("baseline", "Record and inspect baselines");
  baseline.require_subcommand(1);

  CLI::App& refreshing = add_command(baseline, "refresh", "Measure anew, and store what has moved",
                                     call, [&] { return refresh(call.common, call.refresh); });
  add_gate_settings(refreshing, call.common);
  add_selection(refreshing, call.refresh.selection);
  refreshing.add_flag("--replace-toolchain", call.refresh.replace_toolchain,
                      "Replace baselines that another compiler, libtorch or driver made");
  refreshing.add_flag("--new-machine", call.refresh.new_machine,
                      "Record only for classes of machine that have no baselines at all");
  refreshing.add_flag("--rewrite", call.refresh.rewrite, "Store times even if they have not moved");
  refreshing.add_flag("--allow-busy", call.refresh.allow_busy,
                      "Store times even if other programs keep the machine busy");
  refreshing.footer("Example: driftgate baseline refresh --build build -R '^linalg/'");

  CLI::App& auditing = add_command(baseline, "status", "List missing, stale and orphaned baselines",
                                   call, [&] { return status(call.common, call.status); });
  add_gate_settings(auditing, call.common);
  add_selection(auditing, call.status.selection);
  auditing.add_flag("--check", call.status.check, "Exit with 1 if there are any");
}

void add_analysis_commands(CLI::App& app, Invocation& call) {
  CLI::App& comparing =
      add_command(app, "compare", "Show all that differs between two commits or runs", call,
                  [&] { return compare(call.common, call.compare); });
  history::ComparisonQuery& query = call.compare.query;
  comparing.add_option("before", query.before, "A commit, a branch, a run's id, or previous")
      ->required();
  comparing.add_option("after", query.after, "The same, or latest")->required();
  comparing.add_option("--case", query.case_name, "Only this case or test; * is a wildcard");
  comparing.add_option("--metric", query.metric, "Only this metric");
  comparing.add_flag("--inclusive", call.compare.inclusive,
                     "Count a function's callees as its own");
  comparing.footer("Example: driftgate compare previous latest --case pointwise/add --inclusive");

  CLI::App& profiling = add_command(app, "profile", "Run one test under a profiler", call,
                                    [&] { return profile(call.common, call.profile); });
  add_gate_settings(profiling, call.common);
  profiling.add_option("case", call.profile.case_name, "A test's exact name")->required();
  profiling.add_option("profiler", call.profile.profiler,
                       "After --, its command (default: Callgrind)");
  profiling.add_option("-o,--output", call.profile.output,
                       "Callgrind's file (default: callgrind.out)");
  profiling.footer("Example: driftgate profile pointwise/add -- perf record -g");

  CLI::App& calibrating =
      add_command(app, "calibrate", "Find how small a slowdown this machine can see", call,
                  [&] { return calibrate(call.common, call.calibrate); });
  add_gate_settings(calibrating, call.common);
  add_selection(calibrating, call.calibrate.selection);
  calibrating
      .add_option("--processes", call.calibrate.processes,
                  "Pairs to run for each test (default: 40)")
      ->check(CLI::Range(gate::kCalibrationProcesses, std::size_t{10'000}));
  calibrating.footer("Example: driftgate calibrate -R '^linalg/'");
}

/// These are not in the help.
void add_commands_for_ctest(CLI::App& app, Invocation& call) {
  add_command(app, "discover", "", call, [&] { return discover(call.common); }).group("");
  add_command(app, "note-baselines", "", call, [&] {
    return note_baselines(call.common);
  }).group("");
  add_command(app, "finish", "", call, [&] {
    runner::stop_broker(::getppid());
    runner::forget_attempts(find_build(call.common).value_or("."), ::getppid());
    return 0;
  }).group("");
  CLI::App& broker = add_command(app, "broker", "", call, [&] {
    runner::serve_as_broker(call.ctest, call.socket);
    return 0;
  });
  broker.group("");
  broker.add_option("--ctest", call.ctest)->required();
  broker.add_option("--socket", call.socket)->required();
}

void add_commands(CLI::App& app, Invocation& call) {
  CLI::App& running = add_command(app, "run", "Gate tests without ctest", call,
                                  [&] { return run(call.common, call.run); });
  add_gate_settings(running, call.common);
  add_selection(running, call.run.selection);
  running.add_option("--against", call.common.against,
                     "A build folder to time against in pairs, or none (DRIFTGATE_AGAINST)");
  running.add_option("--worker", call.run.worker, "Only this executable's tests");
  running.add_flag("--list", call.run.list, "Print the tests' names, and run nothing");
  running.add_flag("--ctest", call.run.ctest)->needs("--worker")->needs("--case")->group("");

  add_baseline_commands(app, call);

  CLI::App& trending = add_command(app, "trend", "Show a case's history", call,
                                   [&] { return trend(call.common, call.trend); });
  trending.add_option("case", call.trend.case_name, "A case or test; * is a wildcard")->required();
  trending.add_option("--metric", call.trend.metric, "Only this metric");
  trending.add_option("--machine", call.trend.machine, "Only this class of machine");
  trending.add_option("--branch", call.trend.branch, "Only this branch");
  trending.add_option("--last", call.trend.last, "Runs to show for each series (default: 20)")
      ->check(CLI::Range(1, std::numeric_limits<int>::max()).description(""));
  trending.footer("Example: driftgate trend 'linalg/*' --metric instructions");

  add_gate_settings(add_command(app, "doctor", "Check what this machine can measure", call,
                                [&] { return doctor(call.common); }),
                    call.common);
  add_analysis_commands(app, call);
  add_commands_for_ctest(app, call);
}

int parse_and_run(int argc, char** argv) {
  CLI::App app("Performance gates for libtorch and CUDA code, run by ctest.", "driftgate");
  app.set_version_flag("--version", "driftgate " DRIFTGATE_VERSION);
  app.require_subcommand(1);
  Invocation call;
  add_commands(app, call);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kErrorStatus;
  }
  runner::defer_interrupts();
  const int status = call.action();
  if (std::fflush(stdout) != 0) {
    throw system_failure("cannot write the output");
  }
  return status;
}

}  // namespace
}  // namespace driftgate::cli

int main(int argc, char** argv) {
  try {
    return driftgate::cli::parse_and_run(argc, argv);
  } catch (const driftgate::runner::Interrupted& interrupted) {
    // Dying of the signal, and not exiting, is what stops a shell script too.
    static_cast<void>(std::signal(interrupted.signal, SIG_DFL));
    static_cast<void>(std::raise(interrupted.signal));
  } catch (const std::exception& error) {
    std::cerr << "driftgate: error: " << error.what() << '\n';
  }
  return driftgate::cli::kErrorStatus;
}
