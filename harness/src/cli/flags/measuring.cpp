#include "cli/flags/measure.h"
#include "gate/calibration.h"

namespace driftgate::cli::flags {

CLI::Option* add_switch(CLI::App& command, const std::string& name, bool& value,
                        const std::string& help, std::function<void(const std::string&)> stray) {
  CLI::callback_t take = [&value, name, stray = std::move(stray)](const CLI::results_t& words) {
    const std::string& word = words.back();
    const std::string lower = CLI::detail::to_lower(word);
    value = lower != "false" && lower != "0";
    if (value && lower != "true" && lower != "1" && !lower.empty()) {
      stray ? stray(word) : throw CLI::ValidationError(name, "'" + word + "' is not true or false");
    }
    return true;
  };
  return command.add_option(name, std::move(take), help)->expected(0, 1)->option_text(" ");
}

std::vector<CLI::Option*> add_measure_flags(CLI::App& command, MeasureOptions& options,
                                            const std::function<void(const std::string&)>& stray) {
  runner::MeasurePlan& plan = options.plan;
  const auto add_number = [&](const char* name, auto& value, int least, const char* help) {
    return command.add_option(name, value, help)
        ->check(CLI::Range(least * 1.0, 1e7))
        ->option_text("N");
  };
  return {
      add_number("--processes", plan.processes, 1, "Processes to time each test in (default: 2)"),
      add_switch(command, "--operators,--run_individual", plan.operators,
                 "Also show each operator's time and calls", stray),
      add_switch(command, "--memory,--measure_memory", plan.memory,
                 "Also show the peak memory of tensors", stray),
      add_switch(command, "--threads-used", plan.threads_used,
                 "Also show how many threads really ran", stray),
      add_number("--iter", plan.schedule.iterations, 1,
                 "Time this many single calls in one process, and show their mean"),
      add_number("--warmup", plan.schedule.warm_up, 0, "Unmeasured calls before those"),
      add_number("--sleep_before_run", plan.schedule.sleep_before, 0,
                 "Seconds to wait after the warm-up"),
      add_number("--sleep_between_iteration", plan.schedule.sleep_between, 0,
                 "Seconds to wait between calls"),
      add_number("--sleep_between_net_and_operator", plan.sleep_before_operators, 0,
                 "Seconds to wait before timing the operators"),
      add_switch(command, "--report_pep", options.observer_lines,
                 "Print a line for FAI-PEP for each call", stray)};
}

void add_measuring_commands(CLI::App& app, Invocation& call) {
  const auto [measuring, measure_options] = add_command(
      app, "measure", "Show tests' figures side by side, and judge nothing", call, measure);
  add_gate_settings(measuring, call.common);
  add_selection(measuring, measure_options.selection);
  add_measure_flags(measuring, measure_options);
  measuring.footer("Example: driftgate measure -R '^task_tree/' --metrics time --threads-used");
  add_standalone_commands(app, call);
  const auto [profiling, profile_options] =
      add_command(app, "profile", "Run one test under a profiler", call, profile);
  add_gate_settings(profiling, call.common);
  profiling.add_option("case", profile_options.case_name, "A test's exact name")->required();
  profiling.add_option("profiler", profile_options.profiler,
                       "After --, its command (default: driftgate's own count)");
  profiling.add_option("-o,--output", profile_options.output,
                       "The count's file, for KCachegrind (default: callgrind.out)");
  profiling.footer("Example: driftgate profile pointwise/add -- perf record -g");

  const auto [calibrating, calibrate_options] = add_command(
      app, "calibrate", "Find how small a slowdown this machine can see", call, calibrate);
  add_gate_settings(calibrating, call.common);
  add_selection(calibrating, calibrate_options.selection);
  calibrating
      .add_option("--processes", calibrate_options.processes,
                  "Pairs to run for each test (default: 40)")
      ->check(CLI::Range(gate::kCalibrationProcesses, std::size_t{10'000}));
  calibrating.footer("Example: driftgate calibrate -R '^linalg/'");

  CLI::App& checking = add_action(app, "doctor", "Check what this machine can measure", call,
                                  [&] { return doctor(call.common); });
  add_gate_settings(checking, call.common);
  checking.footer("Example: driftgate doctor --build build");
}

}  // namespace driftgate::cli::flags
