#include "report/records.h"

#include "core/json.h"
#include "report/table.h"

namespace driftgate::report {

std::string Records::text() const {
  Table table(columns);
  for (const auto& row : rows) {
    table.add(row);
  }
  return table.empty() ? "" : table.text();
}

std::string Records::json() const {
  Json out = Json::array();
  for (const auto& row : rows) {
    Json& object = out.emplace_back();
    for (std::size_t i = 0; i < columns.size(); ++i) {
      object[columns[i]] = row.at(i);
    }
  }
  return dump(out) + "\n";
}

}  // namespace driftgate::report
