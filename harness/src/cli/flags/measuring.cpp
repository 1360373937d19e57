#include "cli/flags/flags.h"
#include "cli/measuring_commands.h"
#include "gate/calibration.h"

namespace driftgate::cli::flags {

void add_measuring_commands(CLI::App& app, Invocation& call) {
  const auto [profiling, profile_options] =
      add_command(app, "profile", "Run one test under a profiler", call, profile);
  add_gate_settings(profiling, call.common);
  profiling.add_option("case", profile_options.case_name, "A test's exact name")->required();
  profiling.add_option("profiler", profile_options.profiler,
                       "After --, its command (default: Callgrind)");
  profiling.add_option("-o,--output", profile_options.output,
                       "Callgrind's file (default: callgrind.out)");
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

  add_gate_settings(add_action(app, "doctor", "Check what this machine can measure", call,
                               [&] { return doctor(call.common); }),
                    call.common);
}

}  // namespace driftgate::cli::flags
