#include "baseline/project_file.h"

#include <fmt/format.h>

#include "core/error.h"
#include "core/json.h"

namespace driftgate::baseline {
namespace {

Json object_at(const Json& parent, const char* key) {
  Json value = parent.value(key, Json::object());
  if (!value.is_object()) {
    throw Error(fmt::format(R"("{}" must be an object)", key));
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

}  // namespace

gate::ProjectLimits read_project_file(const std::filesystem::path& folder) {
  const auto file = folder / "driftgate.json";
  if (!std::filesystem::exists(std::filesystem::symlink_status(file))) {
    return {};
  }
  const Json in = read_json(file);
  try {
    allow_keys(in, {"thresholds", "stale_limits", "cases"}, "the file");
    gate::ProjectLimits limits{layer_from(in), {}};
    const Json cases = object_at(in, "cases");
    for (const auto& entry : cases.items()) {
      allow_keys(entry.value(), {"thresholds", "stale_limits"}, "the case " + entry.key());
      limits.cases[entry.key()] = layer_from(entry.value());
    }
    return limits;
  } catch (const Error& error) {
    throw Error(fmt::format("{}: {}", file.string(), error.what()));
  }
}

}  // namespace driftgate::baseline
