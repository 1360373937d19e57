#include "report/calibration.h"

#include <fmt/format.h>

#include "core/json.h"
#include "report/format.h"
#include "report/table.h"

namespace driftgate::report {

std::string calibration_text(std::span<const CalibrationRow> rows) {
  Table table({"case", "metric", ">now", ">limit", "check", ">false failures", ">inconclusive",
               ">smallest visible", "planted"});
  for (const CalibrationRow& row : rows) {
    const auto& [trials, false_failures, inconclusive, visible] = row.calibration;
    table.add({row.case_name, row.metric, quantity(row.nanoseconds, "ns"),
               limit(row.threshold, "ns"), row.paired ? "paired" : "stored",
               fmt::format("{} of {}", false_failures, trials),
               fmt::format("{} of {}", inconclusive, trials),
               visible ? fmt::format("+{:.0f}%", 100 * *visible) : "over +100%",
               row.planted_verdict
                   ? fmt::format("+{:.0f}%: {}", 100 * row.planted, name_of(*row.planted_verdict))
                   : ""});
  }
  return table.empty() ? "" : table.text();
}

std::string calibration_json(std::span<const CalibrationRow> rows) {
  Json out = Json::array();
  for (const CalibrationRow& row : rows) {
    out.push_back(
        {{"case_name", row.case_name},
         {"metric", row.metric},
         {"check", row.paired ? "paired" : "stored"},
         {"value", row.nanoseconds},
         {"limit", limit(row.threshold, "ns")},
         {"trials", row.calibration.trials},
         {"false_failures", row.calibration.false_failures},
         {"inconclusive", row.calibration.inconclusive},
         {"visible_slowdown", json_or_null(row.calibration.visible)},
         {"planted_slowdown", row.planted_verdict ? Json(row.planted) : Json()},
         {"planted_verdict", row.planted_verdict ? Json(name_of(*row.planted_verdict)) : Json()}});
  }
  return dump(out) + "\n";
}

}  // namespace driftgate::report
