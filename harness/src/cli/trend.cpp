#include "report/trend.h"

#include <fmt/format.h>

#include "cli/history_commands.h"
#include "cli/project.h"
#include "core/error.h"

namespace driftgate::cli {

int trend(const CommonOptions& common, const history::TrendQuery& query) {
  const auto file = open_project_or_folder(common).settings.database;
  const auto series = history::trend(db::Store::open_existing(file), query);
  if (series.empty()) {
    throw Error(fmt::format("{} has no run of '{}' that fits; `driftgate trend '*'` shows all",
                            file.string(), query.case_name));
  }
  fmt::print("{}", common.json ? report::trend_json(series) : report::trend_text(series));
  return 0;
}

}  // namespace driftgate::cli
