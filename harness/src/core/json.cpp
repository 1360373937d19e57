#include "core/json.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "core/error.h"
#include "core/file.h"

namespace driftgate {
namespace {

constexpr int kMaxDepth = 32;
constexpr int kMaxCalls = 1'000'000;

Json json_numbers(const std::vector<double>& values) {
  Json out = Json::array();
  for (const double value : values) {
    out.push_back(json_number(value));
  }
  return out;
}

std::vector<double> figures_from(const Json& in, std::string_view where) {
  const auto usable = [](const Json& value) { return value.is_number() && value >= 0; };
  if (!in.is_array() || in.empty() || !std::all_of(in.begin(), in.end(), usable)) {
    throw Error(fmt::format("{} must be a list of one or more numbers, none negative", where));
  }
  return in.get<std::vector<double>>();
}

constexpr std::array kBetterNames{"lower", "higher", "neither"};
constexpr std::array kKindNames{"count", "time"};

template <class Enum>
Enum one_of(const Json& object, const char* key, std::span<const char* const> names) {
  const Json& value = object.at(key);
  const auto found = std::ranges::find_if(names, [&](const char* name) { return value == name; });
  if (found == names.end()) {
    throw Error(
        fmt::format(R"("{}" is {}, not one of {})", key, value.dump(), fmt::join(names, ", ")));
  }
  return static_cast<Enum>(found - names.begin());
}

}  // namespace

Json read_json(const std::filesystem::path& file) {
  const std::string text = read_file(file);
  // The library lets the last of two equal keys win, which would hide a bad merge.
  std::vector<std::set<std::string>> keys;
  const auto check = [&](int depth, Json::parse_event_t event, const Json& parsed) {
    if (depth > kMaxDepth) {
      throw Error(fmt::format("{}: nested more than {} deep", file.string(), kMaxDepth));
    }
    if (event == Json::parse_event_t::object_start) {
      keys.emplace_back();
    } else if (event == Json::parse_event_t::object_end) {
      keys.pop_back();
    } else if (event == Json::parse_event_t::key &&
               !keys.back().insert(parsed.get<std::string>()).second) {
      throw Error(fmt::format("{}: the key {} stands twice", file.string(), parsed.dump()));
    }
    return true;
  };
  try {
    return Json::parse(text, check, /*allow_exceptions=*/true, /*ignore_comments=*/true);
  } catch (const Json::parse_error& error) {
    const std::string_view before = std::string_view(text).substr(0, error.byte - 1);
    const std::string_view cause = error.what();  // After the library's number and the place.
    const bool conflict = text.starts_with("<<<<<<<") || text.contains("\n<<<<<<<");
    throw Error(
        fmt::format("{}:{}: {}", file.string(), std::ranges::count(before, '\n') + 1,
                    conflict ? "unresolved merge conflict" : cause.substr(cause.find(": ") + 2)));
  } catch (const Json::exception& error) {
    throw Error(fmt::format("{}: {}", file.string(), error.what()));
  }
}

Error in_json_file(const std::filesystem::path& file, const std::exception& error) {
  std::string place = file.string();
  if (const auto* bad = dynamic_cast<const BadWord*>(&error)) {
    const std::string text = read_file(file);
    std::string word = dump(bad->word());
    if (!text.contains(word)) {
      word = bad->word();  // A number.
    }
    // A word that stands twice may be right in one place.
    if (const std::size_t at = text.find(word); at != std::string::npos) {
      const auto line = std::ranges::count(std::string_view(text).substr(0, at), '\n') + 1;
      place += fmt::format(":{}{}", line, text.rfind(word) == at ? "" : " or later");
    }
  }
  return Error{fmt::format("{}: {}", place, error.what())};
}

void allow_keys(const Json& object, std::initializer_list<std::string_view> keys,
                std::string_view where) {
  if (!object.is_object()) {
    throw Error(fmt::format("{} must be an object", where));
  }
  for (const auto& entry : object.items()) {
    if (std::ranges::find(keys, entry.key()) == keys.end()) {
      throw BadWord(entry.key(), fmt::format(R"(unknown key "{}" in {}; the keys are {})",
                                             entry.key(), where, fmt::join(keys, ", ")));
    }
  }
}

std::string dump(const Json& value, int indent) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

Json json_number(double value) {
  const bool whole = value == std::trunc(value) && std::abs(value) < 0x1p53;
  return whole ? Json(static_cast<std::int64_t>(value)) : Json(value);
}

Json details_to_json(const Details& details) {
  Json out = Json::object();
  for (const KernelUse& kernel : details.kernels) {
    out["kernels"].push_back({{"name", kernel.name},
                              {"launches", json_number(kernel.launches)},
                              {"ns", kernel.nanoseconds},
                              {"grid", kernel.grid},
                              {"block", kernel.block},
                              {"registers", kernel.registers}});
  }
  for (const RangeUse& range : details.ranges) {
    out["ranges"].push_back({{"name", range.name},
                             {"on", range.on_gpu ? "gpu" : "cpu"},
                             {"count", json_number(range.count)},
                             {"total_ns", range.total},
                             {"min_ns", range.least},
                             {"mean_ns", range.total / range.count},
                             {"max_ns", range.most}});
  }
  for (const OperatorUse& use : details.operators) {
    out["operators"].push_back({{"name", use.name},
                                {"calls", json_number(use.calls)},
                                {"own_ns", use.own},
                                {"total_ns", use.total}});
  }
  for (const auto& [kind, bytes] : details.memory) {
    out["memory"][kind + "_bytes"] = json_number(bytes);
  }
  if (details.threads_used != 0) {
    out["threads_used"] = details.threads_used;
  }
  if (!details.iterations.empty()) {
    out["iterations_ns"] = details.iterations;
  }
  return out;
}

Json measurement_to_json(const Measurement& measurement) {
  Json out{{"unit", measurement.unit},
           {"better", kBetterNames.at(static_cast<std::size_t>(measurement.better))},
           {"kind", kKindNames.at(static_cast<std::size_t>(measurement.kind))},
           {"method", measurement.method},
           {"samples", json_numbers(measurement.samples)}};
  if (measurement.calls != 0) {
    out["calls"] = measurement.calls;
  }
  for (const auto& [name, samples] : measurement.probes) {
    out["probes"][name] = json_numbers(samples);
  }
  if (!measurement.ratios.empty()) {
    out["ratios"] = json_numbers(measurement.ratios);
  }
  for (const auto& [by, breakdown] : measurement.breakdowns) {
    Json& parts = out["breakdowns"][by] = Json::object();
    for (const auto& [name, value] : breakdown) {
      parts[name] = json_number(value);
    }
  }
  if (!measurement.remark.empty()) {
    out["remark"] = measurement.remark;
  }
  return out;
}

Measurement measurement_from_json(const std::string& metric, const Json& in) {
  allow_keys(in,
             {"unit", "better", "kind", "method", "samples", "calls", "probes", "ratios",
              "breakdowns", "remark"},
             metric);
  Measurement out;
  out.metric = metric;
  out.unit = in.at("unit").get<std::string>();
  out.better = one_of<Better>(in, "better", kBetterNames);
  out.kind = one_of<MetricKind>(in, "kind", kKindNames);
  out.method = in.at("method").get<std::string>();
  const Json calls = in.value("calls", Json(0));
  if (!calls.is_number() || calls < 0 || calls > kMaxCalls) {
    throw Error(fmt::format("the calls of {} must be a number from 0 to {}", metric, kMaxCalls));
  }
  out.calls = calls.get<int>();
  out.samples = figures_from(in.at("samples"), "the samples of " + metric);
  const Json probes = in.value("probes", Json::object());
  for (const auto& probe : probes.items()) {
    out.probes[probe.key()] = figures_from(probe.value(), "the probe " + probe.key());
  }
  if (in.contains("ratios")) {
    out.ratios = figures_from(in["ratios"], "the ratios of " + metric);
  }
  out.breakdowns = in.value("breakdowns", out.breakdowns);
  out.remark = in.value("remark", "");
  return out;
}

}  // namespace driftgate
