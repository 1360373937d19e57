#include "history/series.h"

#include "core/text.h"

namespace driftgate::history {

std::vector<SeriesName> find_series(const db::Store& store, const std::string& case_name,
                                    const std::string& metric, const std::string& machine) {
  std::vector<SeriesName> found;
  db::Statement rows(
      store.connection(),
      "SELECT id, case_name, metric, machine, unit FROM series ORDER BY case_name, id");
  while (rows.next()) {
    const auto text = [&](int column) { return rows.text(column).value_or(""); };
    SeriesName series{rows.integer(0), text(1), text(2), text(3), text(4)};
    if (matches_case(case_name, series.case_name) && matches_wildcard(metric, series.metric) &&
        matches_wildcard(machine, series.machine)) {
      found.push_back(std::move(series));
    }
  }
  return found;
}

}  // namespace driftgate::history
