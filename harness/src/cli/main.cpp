#include <csignal>

#include "cli/commands.h"
#include "cli/flags/complaint.h"
#include "cli/flags/completion.h"
#include "cli/flags/flags.h"
#include "cli/version.h"
#include "core/error.h"
#include "runner/interrupt.h"

namespace driftgate::cli {
namespace {

/// Newer versions of CLI11 wrap a footer, which would break the examples for pasting.
void keep_footers_whole(auto& formatter) {
  if constexpr (requires { formatter.enable_footer_formatting(false); }) {
    formatter.enable_footer_formatting(false);
  }
}

int parse_and_run(int argc, char** argv) {
  CLI::App app("Performance gates for libtorch and CUDA code, run by ctest.", "driftgate");
  app.set_version_flag("--version", version());
  app.require_subcommand(1);
  app.failure_message(flags::complaint);
  keep_footers_whole(*app.get_formatter());
  flags::Invocation call;
  flags::add_gate_commands(app, call);
  flags::add_baseline_commands(app, call);
  flags::add_history_commands(app, call);
  flags::add_exchange_commands(app, call);
  flags::add_measuring_commands(app, call);
  flags::add_completion_commands(app, call);
  app.footer("Example: driftgate baseline refresh --build build");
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
