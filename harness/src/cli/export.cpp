#include <fmt/format.h>

#include "cli/exchange_commands.h"
#include "cli/output.h"
#include "cli/project.h"
#include "core/error.h"
#include "db/runs.h"
#include "exchange/rows.h"
#include "report/format.h"
#include "runner/interrupt.h"

namespace driftgate::cli {

int export_results(const CommonOptions& common, const ExportOptions& options) {
  const bool csv =
      options.format.empty() ? options.output.ends_with(".csv") : options.format == "csv";
  if (csv && common.json) {
    throw Error("--json asks for JSON Lines, but the output is to be CSV");
  }
  const history::Filter& filter = options.filter;
  const db::Period period = db::parse_period(filter.since, filter.until);
  const auto file = open_project_or_folder(common).settings.database;
  const db::Store store = db::Store::open_existing(file);
  Output output(options.output, file);
  std::size_t results = 0;
  const auto write = [&](const db::StoredRun& run) {
    runner::check_interrupt();
    if (csv && results == 0 && !run.metrics.empty()) {
      output.write(exchange::csv_header());
    }
    output.write(csv ? exchange::csv_lines(run) : exchange::json_lines(run));
    results += run.metrics.size();
  };
  db::for_each_run(store,
                   {.case_name = filter.case_name,
                    .metric = filter.metric,
                    .machine = filter.machine,
                    .branch = filter.branch == "*" ? "" : filter.branch,
                    .since = period.since,
                    .until = period.until},
                   write);
  if (results == 0) {
    throw Error(file.string() + " has no result that fits");
  }
  output.finish();
  if (options.output != "-") {
    fmt::print(stderr, "Wrote {}, with {}\n", options.output, report::counted(results, "result"));
  }
  return 0;
}

}  // namespace driftgate::cli
