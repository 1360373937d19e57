#include "cli/flags/flags.h"
#include "cli/history_commands.h"

namespace driftgate::cli::flags {

void add_history_commands(CLI::App& app, Invocation& call) {
  const auto [trending, trend_options] =
      add_command(app, "trend", "Show a case's history", call, trend);
  trending.add_option("case", trend_options.case_name, "A case or test; * is a wildcard")
      ->required();
  trending.add_option("--metric", trend_options.metric, "Only this metric");
  trending.add_option("--machine", trend_options.machine, "Only this class of machine");
  trending.add_option("--branch", trend_options.branch, "Only this branch");
  trending.add_option("--last", trend_options.last, "Runs to show for each series (default: 20)")
      ->check(CLI::Range(1, std::numeric_limits<int>::max()).description(""));
  trending.footer("Example: driftgate trend 'linalg/*' --metric instructions");

  const auto [comparing, compare_options] = add_command(
      app, "compare", "Show all that differs between two commits or runs", call, compare);
  history::ComparisonQuery& query = compare_options.query;
  comparing.add_option("before", query.before, "A commit, a branch, a run's id, or previous")
      ->required();
  comparing.add_option("after", query.after, "The same, or latest")->required();
  comparing.add_option("--case", query.case_name, "Only this case or test; * is a wildcard");
  comparing.add_option("--metric", query.metric, "Only this metric");
  comparing.add_flag("--inclusive", compare_options.inclusive,
                     "Count a function's callees as its own");
  comparing.footer("Example: driftgate compare previous latest --case pointwise/add --inclusive");
}

}  // namespace driftgate::cli::flags
