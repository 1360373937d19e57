#include "report/format.h"

#include <fmt/format.h>

#include <algorithm>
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

std::size_t longest_backticks(std::string_view text) {
  std::size_t longest = 0;
  std::size_t run = 0;
  for (const char c : text) {
    run = c == '`' ? run + 1 : 0;
    longest = std::max(longest, run);
  }
  return longest;
}

/// An underscore within a word is no markup, and an emoji takes two colons.
bool has_markup(std::string_view line) {
  const auto in_word = [&](std::size_t at) {
    return at < line.size() && std::isalnum(static_cast<unsigned char>(line[at])) != 0;
  };
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (line[at] == '_' && !(in_word(at - 1) && in_word(at + 1))) {
      return true;
    }
  }
  const auto has = [&](std::string_view text) { return line.contains(text); };
  return line.find_first_of("\\`*[]<>|~&$@#!") != std::string_view::npos ||
         std::ranges::count(line, ':') > 1 || has("://") || has("www.");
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
  return metric.baseline && metric.now && metric.baseline->method == metric.now->method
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

std::string printable(std::string_view text) {
  std::string out(text);
  std::ranges::replace_if(out, [](unsigned char c) { return c < ' ' || c == 0x7f; }, ' ');
  return out;
}

std::string markdown_text(std::string_view text) {
  std::string line = printable(text);
  if (!has_markup(line)) {
    return line;
  }
  // A backslash would not stop a mention or a link, but a code span does. A table finds its cells
  // first, so a bar has to stand outside the span, as an entity.
  std::string out;
  for (std::size_t start = 0; start <= line.size();) {
    const std::size_t end = std::min(line.find('|', start), line.size());
    if (const std::string piece = line.substr(start, end - start); !piece.empty()) {
      const std::size_t ticks = longest_backticks(piece);
      out +=
          fmt::format("{0}{1}{2}{1}{0}", std::string(ticks + 1, '`'), ticks == 0 ? "" : " ", piece);
    }
    out += end == line.size() ? "" : "&#124;";
    start = end + 1;
  }
  return out;
}

std::string markdown_block(std::string_view text) {
  return fmt::format("{0}\n{1}{0}\n", std::string(longest_backticks(text) + 3, '`'),
                     indented(text, ""));
}

}  // namespace driftgate::report
