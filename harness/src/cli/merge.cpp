#include "db/merge.h"

#include <fmt/format.h>

#include "cli/databases.h"
#include "cli/history_commands.h"
#include "cli/history_source.h"
#include "cli/project.h"
#include "core/json.h"
#include "report/format.h"
#include "runner/interrupt.h"

namespace driftgate::cli {

int merge(const CommonOptions& common, const MergeOptions& options) {
  const Project project = open_project_or_folder(common);
  const auto& [manifest, settings] = project;
  const auto files = databases_named(options.files, project);
  // First, so that a mistyped name leaves no new, empty history behind.
  for (const auto& file : files) {
    db::open_source(file);
  }
  const auto store = db::Store::open_or_create(settings.database);
  const db::Merged merged = db::merge(store, files, runner::check_interrupt);
  remember_order(store, manifest.source);
  if (common.json) {
    fmt::print("{}\n", dump({{"database", settings.database.string()},
                             {"added", merged.added},
                             {"known", merged.known}}));
  } else {
    fmt::print("Added {} to {}; {} there already.\n", report::counted(merged.added, "result"),
               report::printable(settings.database.string()), merged.known);
  }
  return 0;
}

}  // namespace driftgate::cli
