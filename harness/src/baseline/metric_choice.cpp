#include "baseline/metric_choice.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "core/error.h"
#include "core/text.h"

namespace driftgate::baseline {

MetricChoice::MetricChoice(const CaseSpec& spec, const ProjectFile& project)
    : names_(spec.metrics), chooser_("the case") {
  try {
    std::ranges::for_each(spec.metrics, check_chosen_metric);
  } catch (const Error& error) {
    throw Error(spec.location + ": " + error.what());
  }
  if (auto entry = project.metrics_of(spec.name); !entry.empty()) {
    names_ = std::move(entry);
    chooser_ = "driftgate.json";
  }
  if (names_.empty()) {
    return;
  }
  const auto add = [&](const std::string& metric) {
    if (!includes(metric)) {
      names_.push_back(metric);
    }
  };
  std::ranges::for_each(std::views::keys(spec.expected), add);
  std::ranges::for_each(spec.extra_metrics, add);
}

bool MetricChoice::includes(std::string_view metric) const {
  return names_.empty() || std::ranges::any_of(names_, [&](const std::string& name) {
           return matches_wildcard(name, metric);
         });
}

std::string MetricChoice::text() const {
  return fmt::format("{} chooses only {}", chooser_, fmt::join(names_, ", "));
}

}  // namespace driftgate::baseline
