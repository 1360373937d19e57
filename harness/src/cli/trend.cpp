#include "report/trend.h"

#include <fmt/format.h>

#include "cli/history_commands.h"
#include "cli/history_source.h"
#include "cli/project.h"
#include "runner/interrupt.h"

namespace driftgate::cli {

int trend(const CommonOptions& common, const TrendOptions& options) {
  constexpr std::size_t kUsualRows = 20;
  constexpr std::size_t kMostCharts = 16;
  const auto [manifest, settings] = open_project_or_folder(common);
  const auto store = db::Store::open_existing(settings.database);
  history::SeriesReader reader(store, options.filter, ancestry_of(manifest.source));
  const auto& names = reader.names();
  const bool charts =
      names.size() <= kMostCharts || names.front().case_name == names.back().case_name;
  report::JsonArray json(stdout);
  report::TrendOverview overview;
  std::size_t shown = 0;
  for (const history::SeriesName& name : names) {
    runner::check_interrupt();
    const history::Trend found = history::trend_of(store, reader.read(name), options.last);
    if (found.series.points.empty()) {
      continue;
    }
    if (common.json) {
      report::add_trend_json(json, found, store);
    } else if (charts) {
      fmt::print("{}{}", shown == 0 ? "" : "\n",
                 report::trend_text(found, store, options.last == 0 ? kUsualRows : options.last));
    } else {
      overview.add(found);
    }
    ++shown;
  }
  if (shown == 0) {
    throw nothing_fits(store, reader, options.filter);
  }
  if (common.json) {
    json.finish();
    return 0;
  }
  if (!charts) {
    fmt::print("{}\nName one case for its charts and commits.\n", overview.text());
  }
  mention_dirty_results(reader);
  return 0;
}

}  // namespace driftgate::cli
