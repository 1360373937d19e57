#include <fmt/format.h>

#include <algorithm>

#include "baseline/project_file.h"
#include "baseline/renaming.h"
#include "cli/baseline_commands.h"
#include "cli/project.h"
#include "core/error.h"
#include "core/json.h"
#include "core/text.h"
#include "db/renames.h"
#include "history/series.h"
#include "report/format.h"
#include "runner/machine_lock.h"

namespace driftgate::cli {
namespace {

/// Old names to new ones.
using Names = std::map<std::string, std::string>;

void check(const baseline::Renaming& renaming) {
  for (const std::string& name : {renaming.from, renaming.to}) {
    if (name.empty() || std::ranges::any_of(name, [](unsigned char c) { return c < ' '; })) {
      throw Error("a test's name cannot be empty, or hold a control character");
    }
  }
  if (renaming.from == renaming.to) {
    throw Error("the old name and the new one are the same");
  }
}

/// Wildcard entries are the user's to change, so it only says which no longer apply.
void warn_of_lost_entries(const baseline::ProjectFile& project, const Names& entries,
                          const Names& tests) {
  for (const auto& entry : project.cases) {
    const auto loses = [&](const auto& test) {
      return matches_case(entry.first, test.first) && !matches_case(entry.first, test.second);
    };
    if (!entries.contains(entry.first) && std::ranges::any_of(tests, loses)) {
      fmt::print(stderr, "warning: the entry '{}' of driftgate.json does not fit the new name\n",
                 entry.first);
    }
  }
}

}  // namespace

int rename(const CommonOptions& common, const RenameOptions& options) {
  const baseline::Renaming renaming{options.from, options.to};
  check(renaming);
  const runner::Settings settings = open_project_or_folder(common).settings;
  runner::MachineLock lock(settings.lock_folder);
  lock.hold(runner::MachineLock::Mode::Alone);

  // All that can be refused comes before the first change.
  const baseline::Folder folder(settings.baselines);
  const std::vector<baseline::Move> moves = baseline::plan_moves(folder, renaming);
  const auto add = [&](const std::string& name, Names& names) {
    if (const auto renamed = renaming.of(name)) {
      names[name] = *renamed;
    }
  };
  Names tests;
  for (const baseline::Move& move : moves) {
    add(move.old_name, tests);
  }
  std::optional<db::Store> store;
  if (std::filesystem::exists(settings.database)) {
    store.emplace(db::Store::open_existing(settings.database));
    for (const history::SeriesName& series : history::find_series(*store, options.from, "*", "*")) {
      add(series.case_name, tests);
    }
  }
  if (tests.empty()) {
    throw Error(fmt::format("there is no baseline of '{}' in {}, and no history of it",
                            options.from, settings.baselines.string()));
  }
  const baseline::ProjectFile project = baseline::read_project_file(settings.baselines);
  Names entries;
  for (const auto& entry : project.cases) {
    add(entry.first, entries);
  }
  const std::string text =
      entries.empty() ? "" : baseline::with_cases_renamed(settings.baselines, entries);

  const std::size_t runs = store ? db::rename_cases(*store, tests) : 0;
  baseline::carry_out(folder, moves);
  if (!entries.empty()) {
    write_file(baseline::project_file_in(settings.baselines), text);
  }
  warn_of_lost_entries(project, entries, tests);

  if (common.json) {
    fmt::print("{}\n", dump({{"tests", tests},
                             {"baselines", moves.size()},
                             {"runs", runs},
                             {"project_entries", entries.size()}}));
    return 0;
  }
  for (const auto& [from, to] : tests) {
    fmt::print("  {} -> {}\n", from, to);
  }
  fmt::print("Renamed {}{} and {} in the history.\n", report::counted(moves.size(), "baseline"),
             entries.empty() ? "" : ", what driftgate.json says of them,",
             report::counted(runs, "run"));
  return 0;
}

}  // namespace driftgate::cli
