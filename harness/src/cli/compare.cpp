#include <fmt/format.h>

#include "cli/history_commands.h"
#include "cli/history_source.h"
#include "cli/project.h"
#include "report/comparison.h"

namespace driftgate::cli {

int compare(const CommonOptions& common, const CompareOptions& options) {
  const auto [manifest, settings] = open_project_or_folder(common);
  const history::Comparison comparison = history::compare(
      db::Store::open_existing(settings.database), options.query, ancestry_of(manifest.source));
  if (comparison.pairs.empty()) {
    throw Error(fmt::format("no metric was measured at both '{}' and '{}' on one class of machine",
                            options.query.before, options.query.after));
  }
  fmt::print("{}", common.json ? report::comparison_json(comparison.pairs, options.inclusive)
                               : report::comparison_text(comparison, options.inclusive));
  return 0;
}

}  // namespace driftgate::cli
