#include "report/format.h"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <span>

namespace driftgate::report {
namespace {

/// Three significant digits, in the largest of the steps of 1000 that keeps it at 1 or more.
std::string scaled(double value, std::span<const char* const> prefixes, std::string_view unit) {
  std::size_t step = 0;
  for (; step + 1 < prefixes.size() && std::abs(value) >= 999.5; ++step) {
    value /= 1000;
  }
  const int decimals = (std::abs(value) < 99.95 ? 1 : 0) + (std::abs(value) < 9.995 ? 1 : 0);
  return fmt::format("{:.{}f} {}{}", value, decimals, prefixes[step], unit);
}

std::string grouped(double value) {
  const bool whole = value == std::trunc(value) || std::abs(value) >= 1e4;
  std::string text = fmt::format("{:.{}f}", value, whole ? 0 : 2);
  const std::size_t first_digit = text.starts_with('-') ? 1 : 0;
  for (std::size_t at = std::min(text.find('.'), text.size()); at > first_digit + 3;) {
    at -= 3;
    text.insert(at, ",");
  }
  return text;
}

}  // namespace

std::string quantity(double value, std::string_view unit) {
  constexpr std::array kSmall{"n", "u", "m", ""};
  constexpr std::array kLarge{"", "k", "M", "G", "T", "P"};
  if (unit == "ns") {
    return scaled(value, kSmall, "s");
  }
  if (unit == "bytes/s") {
    return scaled(value, kLarge, "B/s");
  }
  if (unit == "flops/s") {
    return scaled(value, kLarge, "FLOP/s");
  }
  if (unit == "%") {
    return fmt::format("{:.1f}%", value);
  }
  return unit.ends_with("/s") ? scaled(value, kLarge, unit) : grouped(value);
}

std::string quantity(const std::optional<Measurement>& measurement) {
  return measurement ? quantity(measurement->value(), measurement->unit) : "-";
}

std::string change(double before, double after, std::string_view unit) {
  if (before == after) {
    return "0";
  }
  if (before == 0) {
    return "+" + quantity(after, unit);
  }
  const double percent = 100 * (after - before) / before;
  return std::abs(percent) < 0.1 ? fmt::format("{:+.2f}%", percent)
                                 : fmt::format("{:+.1f}%", percent);
}

std::string change(const MetricOutcome& metric) {
  if (metric.reference && metric.now) {
    return change(*metric.reference, metric.now->value(), metric.unit);
  }
  return metric.baseline && metric.now
             ? change(metric.baseline->value(), metric.now->value(), metric.unit)
             : "";
}

std::string limit(const Limit& limit, std::string_view unit) {
  if (limit.amount == 0) {
    return "exact";
  }
  return limit.relative ? fmt::format("{:g}%", 100 * limit.amount) : quantity(limit.amount, unit);
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string indented(std::string_view text, std::string_view prefix) {
  std::string out;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find('\n'), text.size());
    out += fmt::format("{}{}\n", prefix, text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return out;
}

}  // namespace driftgate::report
