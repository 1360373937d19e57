#include <fmt/format.h>

#include "cli/exchange_commands.h"
#include "cli/history_source.h"
#include "cli/output.h"
#include "cli/project.h"
#include "core/error.h"
#include "report/format.h"
#include "report/page.h"
#include "report/pull_request.h"
#include "report/step_summary.h"
#include "runner/interrupt.h"

namespace driftgate::cli {

int write_report(const CommonOptions& common, const ReportOptions& options) {
  const auto [manifest, settings] = open_project_or_folder(common);
  const db::Store store = db::Store::open_existing(settings.database);
  const bool in_markdown = options.markdown || (!common.json && options.output.ends_with(".md"));
  const bool page = !in_markdown && !common.json;
  const std::string usual = page ? "driftgate-report.html" : "-";
  const std::string name = options.output.empty() ? usual : options.output;
  Output output(name, settings.database);
  const report::Overview overview = report::survey(
      store, options.filter, ancestry_of(manifest.source), options.last, runner::check_interrupt);
  if (overview.cases.empty()) {
    throw Error(settings.database.string() + " has no result that fits");
  }
  if (in_markdown) {
    const std::string markdown = report::overview_markdown(overview);
    if (options.markdown) {
      report::append_step_summary(markdown);
    }
    output.write(markdown);
  } else {
    output.write(page ? report::overview_page(overview) : report::overview_json(overview));
  }
  output.finish();
  if (name != "-") {
    fmt::print(stderr, "Wrote {}, with {}\n", name, report::counted(overview.cases.size(), "test"));
  }
  return 0;
}

}  // namespace driftgate::cli
