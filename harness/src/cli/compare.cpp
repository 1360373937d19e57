#include <fmt/format.h>

#include "cli/history_commands.h"
#include "cli/project.h"
#include "core/error.h"
#include "report/comparison.h"
#include "runner/git.h"

namespace driftgate::cli {

int compare(const CommonOptions& common, const CompareOptions& options) {
  const auto [manifest, settings] = open_project_or_folder(common);
  history::ComparisonQuery query = options.query;
  for (std::string* end : {&query.before, &query.after}) {
    // The history knows hashes and branches itself. HEAD~2 and tags are for git to resolve.
    *end = runner::resolve_unless_branch(manifest.source, *end).value_or(*end);
  }
  const auto pairs = history::compare(db::Store::open_existing(settings.database), query);
  if (pairs.empty()) {
    throw Error(fmt::format("no metric was measured at both '{}' and '{}' on one class of machine",
                            options.query.before, options.query.after));
  }
  fmt::print("{}", common.json ? report::comparison_json(pairs, options.inclusive)
                               : report::comparison_text(pairs, options.inclusive));
  return 0;
}

}  // namespace driftgate::cli
