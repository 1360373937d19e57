#include "report/comparison.h"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "core/json.h"
#include "profile/breakdown.h"
#include "report/format.h"
#include "report/history_words.h"
#include "report/outcome.h"
#include "report/parts.h"
#include "report/table.h"
#include "stats/interval.h"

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

/// A figure that was imported alone states no method, and is taken on trust.
bool is_comparable(const history::Pair& pair) {
  return pair.before.method == pair.after.method || pair.before.method.empty() ||
         pair.after.method.empty();
}

/// Whether the processes at the two ends scatter enough to explain the difference, at 99%. Unknown
/// unless each end had several.
std::optional<bool> is_within_noise(const history::Pair& pair) {
  if (pair.before.samples.size() < 3 || pair.after.samples.size() < 3) {
    return std::nullopt;
  }
  const auto before = stats::trimmed(pair.before.samples);
  const auto after = stats::trimmed(pair.after.samples);
  return before.standard_error + after.standard_error > 0 &&
         std::abs(pair.to.value - pair.from.value) <=
             stats::margin_of_difference(before, after, 0.005);
}

std::string change_cell(const history::Pair& pair) {
  if (!is_comparable(pair)) {
    return fmt::format("{} -> {}", pair.before.method, pair.after.method);
  }
  return (is_within_noise(pair).value_or(false) ? "(noise) " : "") +
         change(pair.from.value, pair.to.value, pair.after.unit);
}

/// Which commits the ends turned out to be, and what else differs between them.
std::string heading(std::span<const history::Pair> pairs) {
  std::set<std::string> before;
  std::set<std::string> after;
  std::set<std::string> toolchains;
  for (const history::Pair& pair : pairs) {
    before.insert(short_commit(pair.from.revision));
    after.insert(short_commit(pair.to.revision));
    if (pair.from.toolchain != pair.to.toolchain) {
      toolchains.insert(printable(toolchain_change(pair.from.toolchain, pair.to.toolchain)));
    }
  }
  const auto end = [](const std::set<std::string>& commits) {
    if (commits.size() > 1) {
      return fmt::format("{} commits, by series", commits.size());
    }
    return commits.empty() || *commits.begin() == "-" ? "no commit" : *commits.begin();
  };
  std::string out = fmt::format("Before: {}. After: {}.\n", end(before), end(after));
  for (const std::string& toolchain : toolchains) {
    out += fmt::format("The toolchain differs: {}\n", toolchain);
  }
  return out;
}

std::string unmatched(const char* end, std::span<const history::SeriesName> all) {
  constexpr std::size_t kShown = 10;
  Table table({"case", "metric", "machine"});
  for (const history::SeriesName& series : all.first(std::min(all.size(), kShown))) {
    table.add({series.case_name, series.metric, series.machine});
  }
  if (all.size() > kShown) {
    table.add({fmt::format("and {} more", all.size() - kShown)});
  }
  return table.empty() ? "" : fmt::format("\nMeasured only {}:\n{}", end, table.text());
}

Json parts_json(const history::Pair& pair, bool inclusive) {
  Json parts = Json::array();
  for (const std::string& by : breakdowns_of(pair, inclusive)) {
    for (const auto& part :
         profile::differences(pair.before.breakdowns.at(by), pair.after.breakdowns.at(by))) {
      parts.push_back({{"by", by},
                       {"name", part.name},
                       {"before", json_number(part.before)},
                       {"after", json_number(part.after)}});
    }
  }
  return parts;
}

}  // namespace

std::string comparison_text(const history::Comparison& comparison, bool inclusive) {
  Table table({"case", "metric", ">before", ">after", ">change", "machine"});
  std::string parts;
  for (const history::Pair& pair : comparison.pairs) {
    const std::string& unit = pair.after.unit;
    table.add({pair.case_name, pair.after.metric, quantity(pair.from.value, unit),
               quantity(pair.to.value, unit), change_cell(pair), pair.machine});
    std::string own;
    for (const std::string& by : breakdowns_of(pair, inclusive)) {
      own += changed_parts(pair.before, pair.after, by, SIZE_MAX);
    }
    parts += own.empty() ? "" : fmt::format("\n{}:{}", printable(pair.case_name), own);
  }
  return heading(comparison.pairs) + "\n" + table.text() + parts +
         unmatched("before", comparison.only_before) + unmatched("after", comparison.only_after);
}

std::string comparison_json(std::span<const history::Pair> pairs, bool inclusive) {
  Json out = Json::array();
  for (const history::Pair& pair : pairs) {
    Json& object = out.emplace_back(Json::object());
    set_series(object, {0, pair.case_name, pair.after.metric, pair.machine, pair.after.unit});
    for (const auto& [end, origin] : {std::pair{"before", &pair.from}, {"after", &pair.to}}) {
      object[end] = json_number(origin->value);
      object[fmt::format("{}_run", end)] = origin->run;
      object[fmt::format("{}_commit", end)] = json_or_null(origin->revision.commit);
      object[fmt::format("{}_toolchain", end)] = origin->toolchain;
    }
    object["comparable"] = is_comparable(pair);
    object["within_noise"] = json_or_null(is_within_noise(pair));
    object["parts"] = parts_json(pair, inclusive);
  }
  return dump(out) + "\n";
}

}  // namespace driftgate::report
