#include "baseline/folder.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "baseline/case_path.h"
#include "core/error.h"
#include "core/file.h"
#include "core/json.h"
#include "core/text.h"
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
  allow_keys(
      in, {"format", "case", "toolchain", "metrics", "reason", "former_names", "accepts_slowdown"},
      "the baseline");
  Baseline out{in.at("case").get<std::string>(), in.at("toolchain").get<Toolchain>(), {}};
  out.accepts_slowdown = in.value("accepts_slowdown", false);
  out.reason = in.value("reason", "");
  out.former_names = in.value("former_names", out.former_names);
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

Json to_json(const Baseline& baseline) {
  Json out{{"format", kFormat}, {"case", baseline.case_name}, {"toolchain", baseline.toolchain}};
  if (!baseline.reason.empty()) {
    out["reason"] = baseline.reason;
  }
  if (baseline.accepts_slowdown) {
    out["accepts_slowdown"] = true;
  }
  if (!baseline.former_names.empty()) {
    out["former_names"] = baseline.former_names;
  }
  for (auto [name, measurement] : baseline.metrics) {
    measurement.breakdowns.erase(kByFunctionInclusive);
    measurement.ratios.clear();
    for (auto& [by, breakdown] : measurement.breakdowns) {
      breakdown = profile::largest_parts(breakdown, kStoredParts);
    }
    out["metrics"][name] = measurement_to_json(measurement);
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
    throw in_json_file(file, error);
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

void Folder::save(const std::vector<std::pair<std::string, Baseline>>& baselines) const {
  std::deque<Draft> drafts;
  for (const auto& [machine, baseline] : baselines) {
    if (!baseline.metrics.empty()) {
      drafts.emplace_back(path_of(machine, baseline.case_name), dump(to_json(baseline)) + "\n");
    }
  }
  std::ranges::for_each(drafts, &Draft::commit);
  for (const auto& [machine, baseline] : baselines) {
    if (baseline.metrics.empty()) {
      remove(path_of(machine, baseline.case_name));
    }
  }
}

void Folder::remove(const fs::path& file) const {
  fs::remove(file);
  std::error_code not_empty;
  for (fs::path above = file.parent_path(); is_within(above.parent_path(), root_) &&
                                            !fs::is_symlink(above) &&
                                            fs::remove(above, not_empty);) {
    above = above.parent_path();
  }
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

void Folder::for_each(const std::function<void(const std::string&, const Baseline&)>& visit) const {
  for (const std::string& machine : machines()) {
    for (const fs::path& file : files(machine)) {
      std::optional<Baseline> baseline;
      try {
        baseline = read_baseline(file);
      } catch (const Error&) {
        continue;
      }
      visit(machine, *baseline);
    }
  }
}

bool is_class_name(const std::string& name) {
  const auto plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("_-+@.").contains(static_cast<char>(c));
  };
  const auto parts = split(std::string_view(name).substr(0, name.find_first_of("+@")), '-');
  return parts.size() >= 5 && std::ranges::all_of(name, plain) &&
         (parts.back() == "cpu" || parts.back() == "cuda" || parts.back() == "notorch");
}

bool is_baseline_path(const std::string& path) {
  if (!path.ends_with(".json")) {
    return false;
  }
  const auto parts = split(path, '/');
  return parts.back() == "driftgate.json" || std::ranges::any_of(parts, is_class_name);
}

}  // namespace driftgate::baseline
