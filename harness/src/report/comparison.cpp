#include "report/comparison.h"

#include <fmt/format.h>

#include "core/json.h"
#include "profile/breakdown.h"
#include "report/format.h"
#include "report/parts.h"
#include "report/table.h"

namespace driftgate::report {
namespace {

/// The breakdowns that both sides have and that can be set against each other.
std::vector<std::string> breakdowns_of(const history::Pair& pair, bool inclusive) {
  std::vector<std::string> shared;
  for (const auto& [by, parts] : pair.before.breakdowns) {
    if (pair.after.breakdowns.contains(by) &&
        by != (inclusive ? kByFunction : kByFunctionInclusive)) {
      shared.push_back(by);
    }
  }
  return shared;
}

}  // namespace

std::string comparison_text(std::span<const history::Pair> pairs, bool inclusive) {
  Table table({"case", "metric", ">before", ">after", ">change", "machine"});
  std::string parts;
  for (const history::Pair& pair : pairs) {
    const auto& [case_name, machine, before, after] = pair;
    table.add({case_name, after.metric, quantity(before), quantity(after),
               before.method == after.method ? change(before.value(), after.value(), after.unit)
                                             : fmt::format("{} -> {}", before.method, after.method),
               machine});
    std::string own;
    for (const std::string& by : breakdowns_of(pair, inclusive)) {
      own += changed_parts(before, after, by, SIZE_MAX);
    }
    parts += own.empty() ? "" : fmt::format("\n{}:{}", case_name, own);
  }
  return table.text() + parts;
}

std::string comparison_json(std::span<const history::Pair> pairs, bool inclusive) {
  Json out = Json::array();
  for (const history::Pair& pair : pairs) {
    const auto& [case_name, machine, before, after] = pair;
    Json parts = Json::array();
    for (const std::string& by : breakdowns_of(pair, inclusive)) {
      for (const auto& part :
           profile::differences(before.breakdowns.at(by), after.breakdowns.at(by))) {
        parts.push_back({{"by", by},
                         {"name", part.name},
                         {"before", json_number(part.before)},
                         {"after", json_number(part.after)}});
      }
    }
    out.push_back({{"case_name", case_name},
                   {"metric", after.metric},
                   {"machine", machine},
                   {"unit", after.unit},
                   {"before", json_value(before)},
                   {"after", json_value(after)},
                   {"comparable", before.method == after.method},
                   {"parts", parts}});
  }
  return dump(out) + "\n";
}

}  // namespace driftgate::report
