#pragma once

#include <string>

#include "history/trend.h"
#include "report/history_words.h"
#include "report/table.h"

namespace driftgate::report {

/// A chart, a table of the last `rows` points and of earlier ones at which something changed, and
/// any creep.
std::string trend_text(const history::Trend& trend, const db::Store& store, std::size_t rows);

/// A line for each of many series.
class TrendOverview {
 public:
  TrendOverview();

  void add(const history::Trend& trend);
  std::string text() const { return table_.text(); }

 private:
  Table table_;
};

/// An object for each point, with the column names of the `results` view.
void add_trend_json(JsonArray& out, const history::Trend& trend, const db::Store& store);

}  // namespace driftgate::report
