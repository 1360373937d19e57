#include "report/changes.h"

#include <fmt/format.h>

#include "cli/history_commands.h"
#include "cli/history_source.h"
#include "cli/project.h"
#include "runner/interrupt.h"

namespace driftgate::cli {

int changes(const CommonOptions& common, const ChangesOptions& options) {
  constexpr std::size_t kUsualGroups = 20;
  const auto [manifest, settings] = open_project_or_folder(common);
  const auto store = db::Store::open_existing(settings.database);
  history::SeriesReader reader(store, options.filter, ancestry_of(manifest.source));
  history::SuiteChanges all;
  for (const history::SeriesName& name : reader.names()) {
    runner::check_interrupt();
    history::add_changes(all, name, reader.read(name), options.least_percent / 100);
  }
  if (all.series == 0) {
    throw nothing_fits(store, reader, options.filter);
  }
  history::rank_and_group(all);
  if (common.json) {
    report::JsonArray json(stdout);
    report::add_changes_json(json, all, options.top.value_or(0));
    json.finish();
  } else {
    fmt::print("{}", report::changes_text(all, options.top.value_or(kUsualGroups)));
    mention_dirty_results(reader);
  }
  return 0;
}

}  // namespace driftgate::cli
