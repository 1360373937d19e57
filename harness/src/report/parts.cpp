#include "report/parts.h"

#include <fmt/format.h>

#include <algorithm>

#include "profile/breakdown.h"
#include "report/format.h"
#include "report/table.h"

namespace driftgate::report {
namespace {

constexpr std::size_t kShownKernels = 12;

std::string kernels_text(std::vector<KernelUse> kernels) {
  std::ranges::stable_sort(kernels, std::greater{}, &KernelUse::nanoseconds);
  Table table({">launches", ">time", "grid", "block", ">registers", "kernel"});
  for (std::size_t i = 0; i < std::min(kernels.size(), kShownKernels); ++i) {
    const KernelUse& kernel = kernels[i];
    table.add({quantity(kernel.launches, ""), quantity(kernel.nanoseconds, "ns"), kernel.grid,
               kernel.block, std::to_string(kernel.registers), kernel.name});
  }
  if (kernels.size() > kShownKernels) {
    table.add({"", "", "", "", "", fmt::format("and {} more", kernels.size() - kShownKernels)});
  }
  return table.empty() ? "" : "\n" + table.text();
}

std::string operators_text(const std::vector<OperatorUse>& operators) {
  double all = 0;
  for (const OperatorUse& use : operators) {
    all += use.own;
  }
  Table table({">calls", ">own time", ">share", ">with callees", "operator"});
  for (const OperatorUse& use : operators) {
    table.add({quantity(use.calls, ""), quantity(use.own, "ns"), quantity(100 * use.own / all, "%"),
               quantity(use.total, "ns"), use.name});
  }
  return table.empty() ? "" : "\n" + table.text();
}

std::string ranges_text(const std::vector<RangeUse>& ranges) {
  Table table({"range", "on", ">count", ">total", ">min", ">mean", ">max"});
  for (const RangeUse& range : ranges) {
    table.add({range.name, range.on_gpu ? "gpu" : "cpu", quantity(range.count, ""),
               quantity(range.total, "ns"), quantity(range.least, "ns"),
               quantity(range.total / range.count, "ns"), quantity(range.most, "ns")});
  }
  return table.empty() ? "" : "\n" + table.text();
}

}  // namespace

std::string changed_parts(const Measurement& before, const Measurement& after,
                          const std::string& by, std::size_t most) {
  if (!before.breakdowns.contains(by) || !after.breakdowns.contains(by)) {
    return "";
  }
  auto parts = profile::differences(before.breakdowns.at(by), after.breakdowns.at(by));
  parts.resize(std::min(parts.size(), most));
  const std::string unit = by == kByOperator ? "" : after.unit;
  Table table({">change", ">before", ">after",
               fmt::format("{} by {}", by == kByOperator ? "calls" : after.metric, by)});
  for (const profile::PartChange& part : parts) {
    const char* added = part.before == 0 ? " (added)" : "";
    table.add({(part.change() > 0 ? "+" : "") + quantity(part.change(), unit),
               (part.before_is_bound ? "<=" : "") + quantity(part.before, unit),
               quantity(part.after, unit), part.name + (part.after == 0 ? " (removed)" : added)});
  }
  return table.empty() ? "" : "\n" + table.text();
}

std::string details_text(const Details& details) {
  return kernels_text(details.kernels) + ranges_text(details.ranges) +
         operators_text(details.operators);
}

}  // namespace driftgate::report
