#include "cli/data_branch_commands.h"

#include <fmt/format.h>

#include <fstream>
#include <set>

#include "baseline/renaming.h"
#include "cli/databases.h"
#include "cli/history_source.h"
#include "core/error.h"
#include "core/json.h"
#include "db/merge.h"
#include "db/renames.h"
#include "history/series.h"
#include "report/format.h"
#include "runner/data_branch.h"
#include "runner/interrupt.h"

namespace driftgate::cli {

namespace fs = std::filesystem;

namespace {

/// Bounds the temporary files, and what an interrupted pull has to do again.
constexpr std::size_t kFilesPerMerge = 50;
constexpr std::size_t kBytesPerMerge = std::size_t{256} << 20U;

/// Merges the first few of `names`, and drops those from it.
db::Merged merge_some(const runner::DataBranch& branch, const db::Store& store,
                      std::span<const std::string>& names) {
  const TemporaryFolder folder;
  std::vector<fs::path> files;
  for (std::size_t bytes = 0;
       files.size() < std::min(names.size(), kFilesPerMerge) && bytes < kBytesPerMerge;) {
    const std::string& name = names[files.size()];
    const std::string content = branch.read(name);
    bytes += content.size();
    std::ofstream out(files.emplace_back(folder.path() / (name + ".db")), std::ios::binary);
    if (!(out << content << std::flush)) {
      throw system_failure("cannot write " + files.back().string());
    }
  }
  const db::Merged merged = db::merge(store, files, runner::check_interrupt);
  db::Transaction transaction(store.connection());
  db::Statement note(store.connection(), "INSERT OR IGNORE INTO pulled VALUES (?)");
  for (const std::string& name : names.first(files.size())) {
    note.with(name).run();
  }
  transaction.commit();
  names = names.subspan(files.size());
  return merged;
}

/// A rename is committed with the baselines, and the branch keeps the names that were measured.
void follow_renames(const db::Store& store, const baseline::Folder& folder) {
  std::set<std::string> stored;
  for (const history::SeriesName& series : history::find_series(store, "*", "*", "*")) {
    stored.insert(series.case_name);
  }
  std::map<std::string, std::string> new_names;
  for (const baseline::Renaming& renaming : baseline::past_renamings(folder)) {
    if (stored.contains(renaming.from)) {
      new_names.emplace(renaming.from, renaming.to);
    }
  }
  db::rename_cases(store, new_names);
}

}  // namespace

int push_history(const CommonOptions& common, const DataBranchOptions& options) {
  const Project project = open_project_or_folder(common);
  runner::DataBranch branch(project.manifest.source, options.remote, options.branch);
  // Nothing leaves the branch again, so it gets only copies that have been merged once.
  const TemporaryFolder folder;
  std::vector<fs::path> copies;
  for (const fs::path& file : databases_named(options.databases, project)) {
    copies.push_back(folder.path() / fmt::format("{}.db", copies.size()));
    db::merge(db::Store::open_or_create(copies.back()), {&file, 1}, runner::check_interrupt);
  }
  const std::size_t added = branch.append(copies);
  if (common.json) {
    fmt::print("{}\n", dump({{"branch", options.branch}, {"files_added", added}}));
  } else {
    fmt::print("Added {} to the branch {}.\n", report::counted(added, "file"), options.branch);
  }
  return 0;
}

int pull_history(const CommonOptions& common, const DataBranchOptions& options) {
  const Project project = open_project_or_folder(common);
  runner::DataBranch branch(project.manifest.source, options.remote, options.branch);
  auto names = branch.fetch();
  if (!names) {
    throw Error(fmt::format("the remote has no branch {}; `driftgate history push` starts it",
                            options.branch));
  }
  const db::Store store = db::Store::open_or_create(project.settings.database);
  db::Statement pulled(store.connection(), "SELECT count(*) FROM pulled WHERE name = ?");
  std::erase_if(*names, [&](const std::string& name) { return pulled.with(name).run() != 0; });
  std::size_t added = 0;
  for (std::span<const std::string> rest = *names; !rest.empty();) {
    added += merge_some(branch, store, rest).added;
  }
  follow_renames(store, baseline::Folder(project.settings.baselines));
  remember_order(store, project.manifest.source);
  if (common.json) {
    fmt::print("{}\n", dump({{"files_read", names->size()}, {"results_added", added}}));
  } else {
    fmt::print("Added {} from {} to {}.\n", report::counted(added, "result"),
               report::counted(names->size(), "new file"), project.settings.database.string());
  }
  return 0;
}

}  // namespace driftgate::cli
