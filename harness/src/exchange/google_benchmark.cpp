#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "core/error.h"
#include "exchange/formats.h"
#include "exchange/loose_json.h"

namespace driftgate::exchange {
namespace {

/// All the rows of one benchmark.
struct Rows {
  std::vector<const Json*> repetitions;
  std::map<std::string, const Json*> aggregates;  ///< By the statistic's name.
};

/// The benchmark that a row belongs to, and its statistic if it is an aggregate.
struct Role {
  std::string benchmark;
  std::optional<std::string> statistic;
};

Role role_of(const Json& row, const std::set<std::string>& names) {
  const std::string name = text_at(row, "name");
  const std::string type = text_at(row, "run_type");
  const std::size_t cut = std::min(name.rfind('_'), name.size());
  const std::string stem = name.substr(0, cut);
  const std::string suffix = name.substr(std::min(cut + 1, name.size()));
  // Before `run_type`, only the suffix told. A benchmark's own name may end in "_mean", but the
  // library never wrote that without "_stddev".
  const bool looks_like_one =
      row.contains("big_o") || row.contains("rms") ||
      (names.contains(stem + "_mean") && names.contains(stem + "_stddev") &&
       (suffix == "mean" || suffix == "median" || suffix == "stddev" || suffix == "cv"));
  if (type.empty() ? !looks_like_one : type != "aggregate") {
    return {name, std::nullopt};
  }
  return {row.contains("run_name") ? text_at(row, "run_name") : stem,
          row.contains("aggregate_name") ? text_at(row, "aggregate_name") : suffix};
}

std::map<std::string, Rows> by_benchmark(const Json& rows) {
  std::set<std::string> names;
  for (const Json& row : rows) {
    if (names.insert(text_at(row, "name")).first->empty()) {
      throw Error(R"(a benchmark has no "name")");
    }
  }
  std::map<std::string, Rows> out;
  for (const Json& row : rows) {
    if (const auto [benchmark, statistic] = role_of(row, names); statistic) {
      out[benchmark].aggregates[*statistic] = &row;
    } else {
      out[benchmark].repetitions.push_back(&row);
    }
  }
  return out;
}

/// The metric and unit for a numeric key of a row. Nothing for one that describes the run.
std::optional<std::pair<std::string, std::string>> metric_for(const std::string& key) {
  static const std::set<std::string> bookkeeping{"family_index", "per_family_instance_index",
                                                 "repetitions",  "repetition_index",
                                                 "threads",      "iterations"};
  static const std::map<std::string, std::pair<std::string, std::string>> known{
      {"real_time", {"time", "ns"}},
      {"cpu_time", {"cpu_time", "ns"}},
      {"bytes_per_second", {"throughput.bytes", "bytes/s"}},
      {"items_per_second", {"throughput.items", "items/s"}},
      {"allocs_per_iter", {"allocations", "allocations"}},
      {"max_bytes_used", {"peak_bytes", "bytes"}}};
  if (bookkeeping.contains(key)) {
    return std::nullopt;
  }
  const auto found = known.find(key);
  return found != known.end() ? found->second
                              : std::pair<std::string, std::string>("counter." + key, "");
}

void add_samples(const Json& row, std::map<std::string, Measurement>& figures, Intake& intake) {
  // The first releases had no `time_unit`, and only nanoseconds.
  const std::string time_unit = row.contains("time_unit") ? text_at(row, "time_unit") : "ns";
  const auto nanoseconds = nanoseconds_in(time_unit);
  if (!nanoseconds) {
    throw Error(fmt::format("'{}' is no unit of time", time_unit));
  }
  if (!row.contains("real_time")) {
    throw Error(R"(it has no "real_time")");
  }
  bool noted = false;
  for (const auto& entry : row.items()) {
    const auto metric = metric_for(entry.key());
    // A label is text, so only a key that is known to be a figure may be a number in quotes.
    if (!metric ||
        (metric->second.empty() && !entry.value().is_number() && !entry.value().is_null())) {
      continue;
    }
    const auto value = number_at(row, entry.key().c_str());
    if (!value) {
      if (!std::exchange(noted, true)) {
        ++intake.notes["with a figure that is not finite, which is left out"];
      }
      continue;
    }
    Measurement& figure = figures[metric->first];
    std::tie(figure.metric, figure.unit) = *metric;
    figure.method = "google-benchmark";
    // The file does not say whether more of a user's counter is better.
    figure.better = figure.unit.empty() ? Better::Neither : Better::Lower;
    figure.samples.push_back(*value * (figure.unit == "ns" ? *nanoseconds : 1));
  }
}

std::optional<db::StoredRun> run_of(const std::string& name, Rows rows, const std::string& machine,
                                    Intake& intake) {
  for (const char* statistic : {"mean", "median"}) {
    if (rows.repetitions.empty() && rows.aggregates.contains(statistic)) {
      rows.repetitions = {rows.aggregates.at(statistic)};
    }
  }
  std::map<std::string, Measurement> figures;
  for (const Json* row : rows.repetitions) {
    if (flag_at(*row, "error_occurred")) {
      ++intake.notes["failed, and stored without a figure"];
      return failed_run(name, text_at(*row, "error_message"), "time", machine);
    }
    if (flag_at(*row, "skipped")) {
      ++intake.notes["skipped, and left out"];
      return std::nullopt;
    }
    add_samples(*row, figures, intake);
  }
  if (figures.empty()) {
    ++intake.notes["left out, for want of a repetition, mean or median"];
    return std::nullopt;
  }
  db::StoredRun run{.case_name = name};
  for (auto& [metric, figure] : figures) {
    run.metrics.push_back(foreign_metric(std::move(figure), machine));
  }
  return run;
}

/// The file has no CPU model. Its host name and clock speed change between equal runners, so the
/// cores and caches have to tell machines apart.
std::string machine_of(const Json& context) {
  std::string name =
      fmt::format("google-benchmark@{}-cpus", number_at(context, "num_cpus").value_or(0));
  for (const Json& cache : member(context, "caches")) {
    name += fmt::format("-{:.0f}k", number_at(cache, "size").value_or(0) / 1024);
  }
  return name;
}

/// The first releases wrote "2015/03/17-18:40:25".
std::string date_of(const Json& context) {
  std::string date = text_at(context, "date");
  if (date.size() == 19 && date[4] == '/' && date[7] == '/' && date[10] == '-') {
    date[4] = date[7] = '-';
    date[10] = 'T';
  }
  return date;
}

}  // namespace

void read_google_benchmark(const Json& document, Intake& intake) {
  const Json& context = member(document, "context");
  const std::string machine =
      intake.origin.machine.empty() ? machine_of(context) : intake.origin.machine;
  for (const auto& [name, rows] : by_benchmark(member(document, "benchmarks"))) {
    std::optional<db::StoredRun> run;
    try {
      run = run_of(name, rows, machine, intake);
    } catch (const Error& error) {
      throw Error(fmt::format("the benchmark '{}': {}", name, error.what()));
    }
    if (run) {
      run->recorded_at = date_of(context);
      run->revision.commit = text_at(context, "commit_hash");
      run->revision.branch = text_at(context, "branch");
      intake.take(std::move(*run));
    }
  }
}

}  // namespace driftgate::exchange
