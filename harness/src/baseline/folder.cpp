#include "baseline/folder.h"

#include <fmt/format.h>

#include <algorithm>

#include "baseline/case_path.h"
#include "core/error.h"
#include "core/file.h"
#include "core/json.h"
#include "profile/breakdown.h"

namespace driftgate::baseline {

namespace fs = std::filesystem;

namespace {

constexpr int kFormat = 1;
constexpr std::size_t kStoredParts = 64;

bool is_baseline(const fs::directory_entry& entry) {
  return entry.path().extension() == ".json" && !entry.is_directory();
}

Baseline from_json(const Json& in) {
  allow_keys(in, {"format", "case", "toolchain", "metrics"}, "the baseline");
  Baseline out{in.at("case").get<std::string>(), in.at("toolchain").get<Toolchain>(), {}};
  for (const auto& [name, value] : in.at("metrics").get<std::map<std::string, Json>>()) {
    const Metric& metric = metric_named(name);
    const Measurement& read = out.metrics[name] = measurement_from_json(name, value);
    if (read.unit != metric.unit || read.kind != metric.kind) {
      throw Error(fmt::format("{} is measured in {}, and its unit or kind says otherwise", name,
                              metric.unit));
    }
  }
  return out;
}

}  // namespace

Baseline read_baseline(const fs::path& file) {
  const Json in = read_json(file);
  if (in.contains("format") && in["format"] != kFormat) {
    throw Error(fmt::format("{} has format {}, and this driftgate reads format {}; upgrade it",
                            file.string(), in["format"].dump(), kFormat));
  }
  try {
    return from_json(in);
  } catch (const std::exception& error) {
    throw Error(fmt::format("{}: {}", file.string(), error.what()));
  }
}

fs::path Folder::path_of(const std::string& machine, const std::string& case_name) const {
  return root_ / machine / case_path(case_name);
}

std::optional<Baseline> Folder::load(const std::string& machine,
                                     const std::string& case_name) const {
  const fs::path file = path_of(machine, case_name);
  if (!fs::exists(fs::symlink_status(file))) {
    return std::nullopt;
  }
  Baseline baseline = read_baseline(file);
  if (baseline.case_name != case_name) {
    throw Error(fmt::format("{} is the baseline of '{}', not of '{}'", file.string(),
                            baseline.case_name, case_name));
  }
  return baseline;
}

void Folder::save(const std::string& machine, const Baseline& baseline) const {
  if (baseline.metrics.empty()) {
    fs::remove(path_of(machine, baseline.case_name));
    return;
  }
  Json out{{"format", kFormat}, {"case", baseline.case_name}, {"toolchain", baseline.toolchain}};
  for (auto [name, measurement] : baseline.metrics) {
    measurement.breakdowns.erase(kByFunctionInclusive);
    measurement.ratios.clear();
    for (auto& [by, breakdown] : measurement.breakdowns) {
      breakdown = profile::largest_parts(breakdown, kStoredParts);
    }
    out["metrics"][name] = measurement_to_json(measurement);
  }
  write_file(path_of(machine, baseline.case_name), dump(out) + "\n");
}

std::vector<std::string> Folder::machines() const {
  std::vector<std::string> names;
  if (fs::exists(root_)) {
    for (const auto& entry : fs::directory_iterator(root_)) {
      if (entry.is_directory() && std::any_of(fs::recursive_directory_iterator(entry),
                                              fs::recursive_directory_iterator(), is_baseline)) {
        names.push_back(entry.path().filename());
      }
    }
  }
  std::ranges::sort(names);
  return names;
}

std::vector<fs::path> Folder::files(const std::string& machine) const {
  std::vector<fs::path> paths;
  for (const auto& entry : fs::recursive_directory_iterator(root_ / machine)) {
    if (is_baseline(entry)) {
      paths.push_back(entry.path());
    }
  }
  std::ranges::sort(paths);
  return paths;
}

}  // namespace driftgate::baseline
