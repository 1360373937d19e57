#include "baseline/project_file.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/error.h"
#include "core/file.h"
#include "core/json.h"
#include "core/text.h"

namespace driftgate::baseline {
namespace {

Json object_at(const Json& parent, const char* key) {
  Json value = parent.value(key, Json::object());
  if (!value.is_object()) {
    throw BadWord(key, fmt::format(R"("{}" must be an object)", key));
  }
  return value;
}

LimitTexts texts_from(const Json& object) {
  LimitTexts texts;
  for (const auto& entry : object.items()) {
    const Json& limit = entry.value();
    texts[entry.key()] = limit.is_string() ? limit.get<std::string>() : limit.dump();
  }
  return texts;
}

gate::LimitLayer layer_from(const Json& in) {
  gate::LimitLayer layer{texts_from(object_at(in, "thresholds")),
                         texts_from(object_at(in, "stale_limits"))};
  gate::validate(layer);
  return layer;
}

std::vector<std::string> metrics_from(const Json& list, const std::string& case_name) {
  if (!list.is_array() || list.empty() || !std::ranges::all_of(list, &Json::is_string)) {
    throw BadWord(
        case_name,
        fmt::format(R"("metrics" of {} must be a list of one or more names, such as ["time"])",
                    case_name));
  }
  auto names = list.get<std::vector<std::string>>();
  std::ranges::for_each(names, check_chosen_metric);
  return names;
}

void add_case(const std::string& name, const Json& in, ProjectFile& project) {
  allow_keys(in, {"thresholds", "stale_limits", "metrics", "quarantine", "optional"},
             "the case " + name);
  project.cases[name] = layer_from(in);
  if (in.contains("metrics")) {
    project.metrics[name] = metrics_from(in["metrics"], name);
  }
  if (in.contains("quarantine")) {
    const Json& reason = in["quarantine"];
    if (!reason.is_string() || trim(reason.get<std::string>()).empty()) {
      throw BadWord(name,
                    fmt::format(R"(the "quarantine" of {} must be a text that says why)", name));
    }
    project.quarantines[name] = reason.get<std::string>();
  }
  const Json optional = in.value("optional", Json(false));
  if (!optional.is_boolean()) {
    throw BadWord(name, fmt::format(R"("optional" of {} must be true or false)", name));
  }
  if (optional.get<bool>()) {
    project.optional.insert(name);
  }
}

Json parsed(const std::string& text) {
  return Json::parse(text, nullptr, /*allow_exceptions=*/false, /*ignore_comments=*/true);
}

/// The name may also stand in a comment or a reason, so each place is tried.
std::string with_case_renamed(const std::string& text, const std::string& from,
                              const std::string& to) {
  Json wanted = parsed(text);
  Json& cases = wanted["cases"];
  if (cases.contains(to)) {
    throw Error(fmt::format("it has entries for both '{}' and '{}'; join them", from, to));
  }
  const Json entry = cases[from];
  cases.erase(from);
  cases[to] = entry;
  const std::string key = dump(from);
  for (std::size_t at = text.find(key); at != std::string::npos; at = text.find(key, at + 1)) {
    if (std::string edited = std::string(text).replace(at, key.size(), dump(to));
        parsed(edited) == wanted) {
      return edited;
    }
  }
  throw Error(fmt::format("its entry for '{}' is spelt with escapes; rename that by hand", from));
}

}  // namespace

std::string ProjectFile::quarantine_of(const std::string& test_name) const {
  const auto found = std::ranges::find_if(
      quarantines, [&](const auto& entry) { return matches_case(entry.first, test_name); });
  return found == quarantines.end() ? "" : found->second;
}

bool ProjectFile::is_optional(const std::string& test_name) const {
  return std::ranges::any_of(
      optional, [&](const std::string& pattern) { return matches_case(pattern, test_name); });
}

std::vector<std::string> ProjectFile::metrics_of(const std::string& test_name) const {
  const auto patterns = gate::patterns_for(test_name, metrics);
  return patterns.empty() ? std::vector<std::string>() : metrics.at(patterns.back());
}

void check_chosen_metric(const std::string& name) {
  // A selection knows the families, and refuses other names. It would let a list or a blank by.
  if (name != "*" && MetricSelection(name).names() != std::vector{name}) {
    throw BadWord(name,
                  fmt::format("'{}' is not one metric; give each as a name of its own", name));
  }
}

std::filesystem::path project_file_in(const std::filesystem::path& folder) {
  return folder / "driftgate.json";
}

ProjectFile read_project_file(const std::filesystem::path& folder) {
  const auto file = project_file_in(folder);
  if (!std::filesystem::exists(std::filesystem::symlink_status(file))) {
    return {};
  }
  const Json in = read_json(file);
  try {
    allow_keys(in, {"thresholds", "stale_limits", "cases"}, "the file");
    ProjectFile project;
    project.project = layer_from(in);
    const Json cases = object_at(in, "cases");
    for (const auto& entry : cases.items()) {
      add_case(entry.key(), entry.value(), project);
    }
    return project;
  } catch (const Error& error) {
    throw in_json_file(file, error);
  }
}

std::string with_cases_renamed(const std::filesystem::path& folder,
                               const std::map<std::string, std::string>& new_names) {
  std::string text = read_file(project_file_in(folder));
  try {
    for (const auto& [from, to] : new_names) {
      text = with_case_renamed(text, from, to);
    }
  } catch (const Error& error) {
    throw Error(fmt::format("{}: {}", project_file_in(folder).string(), error.what()));
  }
  return text;
}

}  // namespace driftgate::baseline
