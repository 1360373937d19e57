#include "cli/flags/history.h"

#include "cli/flags/flags.h"
#include "cli/history_commands.h"

namespace driftgate::cli::flags {
namespace {

constexpr const char* kCaseHelp = "Only this case or test; * is a wildcard";

void add_series_patterns(CLI::App& command, std::string& metric, std::string& machine) {
  command.add_option("--metric", metric, "Only this metric; * is a wildcard");
  command.add_option("--machine", machine, "Only this class of machine; * is a wildcard");
}

void add_trend(CLI::App& app, Invocation& call) {
  const auto [command, options] =
      add_command(app, "trend", "Chart a case's history, one point for each commit", call, trend);
  command.add_option("case,--case", options.filter.case_name, kCaseHelp);
  add_history_filter(command, options.filter);
  command.add_flag("--runs", options.filter.each_run, "A point for each run, with no folding");
  command.add_option("--last", options.last, "Only this many points of each series")
      ->check(CLI::Range(1, std::numeric_limits<int>::max()).description(""));
  command.footer("Example: driftgate trend 'linalg/*' --metric instructions --commits v1.2..main");
}

void add_changes(CLI::App& app, Invocation& call) {
  const auto [command, options] = add_command(
      app, "changes", "Find the commits at which figures moved, largest first", call, changes);
  command.add_option("case,--case", options.filter.case_name, kCaseHelp);
  add_history_filter(command, options.filter);
  command.add_option("--min-size", options.least_percent, "Only changes of this many percent")
      ->check(CLI::Range(0.0, 1e9).description(""));
  command
      .add_option("--top", options.top, "Commits to show; 0 for all (default: 20, or all in JSON)")
      ->check(CLI::Range(0, std::numeric_limits<int>::max()).description(""));
  command.footer("Example: driftgate changes --branch main --since 2027-01-01 --min-size 2");
}

void add_compare(CLI::App& app, Invocation& call) {
  const auto [command, options] = add_command(
      app, "compare", "Show all that differs between two commits, branches or runs", call, compare);
  history::ComparisonQuery& query = options.query;
  command.add_option("before", query.before, "A commit, a branch, a run's id, or previous")
      ->required();
  command.add_option("after", query.after, "The same, or latest")->required();
  command.add_option("--case", query.case_name, kCaseHelp);
  add_series_patterns(command, query.metric, query.machine);
  command.add_flag("--inclusive", options.inclusive, "Count a function's callees as its own");
  command.footer("Example: driftgate compare main HEAD --case pointwise/add --inclusive");
}

void add_merge(CLI::App& app, Invocation& call) {
  const auto [command, options] =
      add_command(app, "merge", "Add other histories, such as shards', to this one", call, merge);
  command.add_option("files", options.files, "Histories, or folders of them")->required();
  command.footer("Example: driftgate merge shard-1.db shard-2.db --db all.db");
}

}  // namespace

void add_history_filter(CLI::App& command, history::Filter& filter) {
  add_series_patterns(command, filter.metric, filter.machine);
  filter.follow_head = true;
  command.add_option("--branch", filter.branch, "Only runs on this branch; * for all");
  command.add_option("--since", filter.since, "Only runs recorded from this date or time, UTC");
  command.add_option("--until", filter.until, "Only runs recorded up to this date or time");
  command.add_option("--commits", filter.commits, "Only the commits FROM..TO, both included");
  command.add_flag("--dirty", filter.dirty, "Also the runs of trees with uncommitted changes");
}

void add_history_commands(CLI::App& app, Invocation& call) {
  add_trend(app, call);
  add_changes(app, call);
  add_compare(app, call);
  add_merge(app, call);
}

}  // namespace driftgate::cli::flags
