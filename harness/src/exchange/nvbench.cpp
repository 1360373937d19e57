#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/error.h"
#include "core/text.h"
#include "exchange/formats.h"
#include "exchange/loose_json.h"

namespace driftgate::exchange {
namespace {

/// A summary that becomes a metric. Times are in seconds there.
struct Known {
  std::string_view tag;
  std::string_view title;  ///< Its key before there were tags.
  const char* metric;
  const char* unit;
};

constexpr std::array kKnown{
    Known{"nv/cold/time/gpu/mean", "Average GPU Time (Cold)", "gpu.time", "ns"},
    Known{"nv/cold/time/cpu/mean", "Average CPU Time (Cold)", "time", "ns"},
    Known{"nv/batch/time/gpu/mean", "Average GPU Time (Batch)", "gpu.batch_time", "ns"},
    Known{"nv/cold/bw/item_rate", "Element Throughput", "throughput.items", "items/s"},
    Known{"nv/cold/bw/global/bytes_per_second", "Average Global Memory Throughput",
          "throughput.bytes", "bytes/s"},
    Known{"nv/cpu_only/time/cpu/mean", "", "time", "ns"},
    Known{"nv/cpu_only/bw/item_rate", "", "throughput.items", "items/s"},
    Known{"nv/cpu_only/bw/global/bytes_per_second", "", "throughput.bytes", "bytes/s"}};

/// The old schema has an object where the new one has a list of objects with their `key` inside.
std::vector<std::pair<std::string, const Json*>> entries(const Json& collection, const char* key) {
  std::vector<std::pair<std::string, const Json*>> out;
  for (const auto& entry : collection.items()) {
    out.emplace_back(collection.is_object() ? entry.key() : text_at(entry.value(), key),
                     &entry.value());
  }
  return out;
}

std::optional<double> value_of(const Json& summary) {
  for (const auto& [name, field] :
       entries(summary.contains("data") ? summary["data"] : summary, "name")) {
    if (name == "value") {
      return number_at(*field, "value");
    }
  }
  return std::nullopt;
}

/// "copy" and "Device=0 T=I32 N=2^6" give "copy/T=I32/N=2^6". A value may have spaces.
std::string case_name_of(const std::string& benchmark, const std::string& title,
                         const Json& state) {
  std::string axes = " " + title;
  if (axes.starts_with(" Device=")) {
    axes.erase(0, axes.find(' ', 1));
  }
  for (const auto& [axis, value] : entries(member(state, "axis_values"), "name")) {
    if (const std::size_t at = axes.find(" " + axis + "="); at != std::string::npos) {
      axes[at] = '/';
    }
  }
  return std::string(trim(benchmark + axes));
}

std::string machine_of(const Json& document, const Json& state, const Origin& origin) {
  std::string model;
  for (const Json& device : member(document, "devices")) {
    if (member(device, "id") == member(state, "device")) {
      model = "@" + text_at(device, "name");
    }
  }
  std::ranges::transform(model, model.begin(), [](unsigned char c) {
    return c == ' ' ? '-' : static_cast<char>(std::tolower(c));
  });
  return (origin.machine.empty() ? "nvbench" : origin.machine) + model;
}

void read_state(const std::string& name, const Json& state, const std::string& machine,
                Intake& intake) {
  if (flag_at(state, "is_skipped")) {
    // NVBench also files an exception as a skip.
    if (const std::string reason = text_at(state, "skip_reason");
        reason.starts_with("Unexpected error")) {
      ++intake.notes["failed, and stored without a figure"];
      intake.take(failed_run(name, reason, "gpu.time", machine));
    } else {
      ++intake.notes["skipped, and left out"];
    }
    return;
  }
  db::StoredRun run{.case_name = name};
  for (const auto& [key, summary] : entries(member(state, "summaries"), "tag")) {
    for (const Known& known : kKnown) {
      const bool fits = !key.empty() && (key == known.tag || key == known.title);
      if (const auto value = fits ? value_of(*summary) : std::nullopt) {
        Measurement figure;
        figure.metric = known.metric;
        figure.unit = known.unit;
        figure.method = "nvbench";
        figure.samples = {*value * (figure.unit == "ns" ? 1e9 : 1)};
        run.metrics.push_back(foreign_metric(std::move(figure), machine));
      }
    }
  }
  if (run.metrics.empty()) {
    ++intake.notes["left out, for want of a finite time"];
    return;
  }
  std::ranges::sort(run.metrics, {}, &db::StoredMetric::metric);
  intake.take(std::move(run));
}

}  // namespace

void read_nvbench(const Json& document, Intake& intake) {
  const Json& version = member(member(member(document, "meta"), "version"), "json");
  if (const double major = number_at(version, "major").value_or(1); major > 1) {
    throw Error(fmt::format("it has NVBench's schema {}, and this driftgate reads up to 1", major));
  }
  for (const Json& benchmark : member(document, "benchmarks")) {
    const std::string family = text_at(benchmark, "name");
    for (const auto& [title, state] : entries(member(benchmark, "states"), "name")) {
      if (family.empty() || (title.empty() && !member(*state, "axis_values").empty())) {
        throw Error(R"(a benchmark or one of its states has no "name")");
      }
      const std::string name = case_name_of(family, title, *state);
      try {
        read_state(name, *state, machine_of(document, *state, intake.origin), intake);
      } catch (const Error& error) {
        throw Error(fmt::format("the benchmark '{}': {}", name, error.what()));
      }
    }
  }
}

}  // namespace driftgate::exchange
