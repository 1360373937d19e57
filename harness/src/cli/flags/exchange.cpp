#include "cli/bisect.h"
#include "cli/exchange_commands.h"
#include "cli/flags/flags.h"
#include "cli/flags/history.h"

namespace driftgate::cli::flags {

namespace {

void add_report(CLI::App& app, Invocation& call) {
  const auto [command, options] = add_command(
      app, "report", "Write an HTML report, or Markdown for a pull request", call, write_report);
  command.add_option("case,--case", options.filter.case_name,
                     "Only this case or test; * is a wildcard");
  add_history_filter(command, options.filter);
  command.add_option("--last", options.last, "Commits to chart for each series (default: 300)")
      ->check(CLI::Range(1, 100'000).description(""));
  command
      .add_flag("--markdown", options.markdown,
                "Print the newest commit's results, and add them to GITHUB_STEP_SUMMARY")
      ->excludes("--json");
  command.add_option("-o,--output", options.output,
                     "The file to write, or - (default for HTML: driftgate-report.html)");
  command.footer("Example: driftgate report --branch main -o report.html");
}

void add_bisect(CLI::App& app, Invocation& call) {
  const auto [command, options] =
      add_command(app, "bisect", "Find the commit that changed a test", call, bisect);
  command.add_option("case", options.case_name, "A test's exact name")->required();
  command.add_option("good", options.good, "A commit from before the change")->required();
  command.add_option("bad", options.bad, "A commit from after it")->required();
  command.add_option("--build-command", options.build_command,
                     "A shell command that builds the checkout it runs in (default: CMake, with "
                     "the toolchain of --build)");
  command.add_option("--threshold", options.threshold,
                     "How far the two must differ: a percentage, or exact (default: the gate's)");
  command.add_flag("--first-parent", options.first_parent, "Do not enter merged branches");
  add_gate_settings(command, call.common);
  command.footer("Example: driftgate bisect pointwise/add v1.2 main");
}

void add_import(CLI::App& app, Invocation& call) {
  const auto [command, options] = add_command(
      app, "import", "Add JSON Lines, Google Benchmark or NVBench results to the history", call,
      import_results);
  command.add_option("files", options.files, "All are imported, or none; - is standard input")
      ->required();
  exchange::Origin& origin = options.origin;
  command.add_option("--commit", origin.commit, "The commit, where a file does not say");
  command.add_option("--branch", origin.branch, "The branch, likewise");
  command.add_option("--machine", origin.machine, "The class of machine, likewise");
  command.add_option("--date", origin.date, "The time, likewise, in ISO 8601");
  command.footer("Example: driftgate import results.json --commit HEAD --machine ci-runner");
}

void add_export(CLI::App& app, Invocation& call) {
  const auto [command, options] =
      add_command(app, "export", "Write the history as JSON Lines or CSV", call, export_results);
  command.add_option("case,--case", options.filter.case_name,
                     "Only this case or test; * is a wildcard");
  add_history_filter(command, options.filter);
  // An export is of runs, dirty ones too, and knows nothing of the order of commits.
  for (const char* name : {"--commits", "--dirty"}) {
    command.remove_option(command.get_option(name));
  }
  command.add_option("--format", options.format, "Default: csv for a .csv file, or else jsonl")
      ->check(CLI::IsMember({"jsonl", "csv"}));
  command.add_option("-o,--output", options.output, "The file to write (default: standard output)");
  command.footer("Example: driftgate export 'linalg/*' --since 2026-01-01 -o linalg.csv");
}

}  // namespace

void add_exchange_commands(CLI::App& app, Invocation& call) {
  add_report(app, call);
  add_bisect(app, call);
  add_import(app, call);
  add_export(app, call);
}

}  // namespace driftgate::cli::flags
