#include "gate/limits.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "core/error.h"
#include "core/text.h"

namespace driftgate::gate {
namespace {

struct Scale {
  std::string_view unit;
  std::string_view suffix;
  double factor;
};

constexpr std::array kScales{
    Scale{"ns", "ns", 1},          Scale{"ns", "us", 1e3},        Scale{"ns", "µs", 1e3},
    Scale{"ns", "ms", 1e6},        Scale{"ns", "s", 1e9},         Scale{"bytes", "B", 1},
    Scale{"bytes", "kB", 1e3},     Scale{"bytes", "MB", 1e6},     Scale{"bytes", "GB", 1e9},
    Scale{"bytes", "KiB", 0x1p10}, Scale{"bytes", "MiB", 0x1p20}, Scale{"bytes", "GiB", 0x1p30},
};

std::string forms_for(const Metric& metric) {
  if (metric.unit.empty()) {
    return R"(write a percentage such as "5%", or name one metric)";
  }
  const bool time = metric.unit == "ns";
  const char* count = metric.unit == "bytes" ? R"(a size such as "4KiB")" : "a whole number";
  return fmt::format(R"(write a percentage such as "5%", {}, or "exact")",
                     time ? R"(a time such as "200ns")" : count);
}

void apply(const LimitTexts& texts, const Metric& metric, Limit& limit) {
  for (const std::string_view key : {std::string_view("*"), std::string_view(metric.name)}) {
    if (const auto found = texts.find(std::string(key)); found != texts.end()) {
      limit = parse_limit(found->second, metric);
    }
  }
}

}  // namespace

Limit parse_limit(std::string_view text, const Metric& metric) {
  text = trim(text);
  if (text == "exact") {
    return {};
  }
  double amount = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), amount);
  const std::string_view suffix = trim({end, text.data() + text.size()});
  if (error == std::errc{} && std::isfinite(amount) && amount >= 0) {
    if (suffix == "%") {
      return {amount / 100, true};
    }
    // A bare 0.05 might mean 5%, and a bare 5 for a time might too. Neither is guessed.
    const bool counts = !metric.unit.empty() && metric.unit != "ns";
    if (suffix.empty() && (amount == 0 || (counts && amount == std::trunc(amount)))) {
      return {amount, false};
    }
    for (const Scale& scale : kScales) {
      if (scale.unit == metric.unit && scale.suffix == suffix) {
        return {amount * scale.factor, false};
      }
    }
  }
  throw BadWord(text,
                fmt::format("'{}' is no limit for {}; {}", text, metric.name, forms_for(metric)));
}

void validate(const LimitLayer& layer) {
  for (const LimitTexts* texts : {&layer.thresholds, &layer.stale_limits}) {
    for (const auto& [metric, text] : *texts) {
      // A limit for "*" has to make sense for any metric.
      const Metric limited = metric == "*" ? Metric{.name = "every metric", .threshold = "exact"}
                                           : metric_named(metric);
      if (!limited.gated()) {
        throw Error(metric + " is recorded and never gated, so it takes no limit");
      }
      parse_limit(text, limited);
    }
  }
}

Limits limits_for(const Metric& metric, const CaseSpec& spec, const ProjectLimits& project) {
  if (!metric.gated()) {
    return {};
  }
  Limits limits{parse_limit(metric.threshold, metric), parse_limit(metric.stale_limit, metric),
                metric.kind == MetricKind::Time ? spec.all_threads() > 1 && metric.name == "time"
                                                : spec.all_threads() > 1 || spec.on_gpu()};
  const auto overlay = [&](const LimitLayer& layer) {
    apply(layer.thresholds, metric, limits.threshold);
    apply(layer.stale_limits, metric, limits.stale);
  };
  overlay(project.project);
  overlay({spec.thresholds, spec.stale_limits});
  for (const std::string& pattern : patterns_for(spec.name, project.cases)) {
    overlay(project.cases.at(pattern));
  }
  return limits;
}

}  // namespace driftgate::gate
