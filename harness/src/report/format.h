#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/outcome.h"

namespace driftgate::report {

/// "1.23 us", "12,130", "4.10 GFLOP/s".
std::string quantity(double value, std::string_view unit);

/// The measurement's value, or "-".
std::string quantity(const std::optional<Measurement>& measurement);

/// "+3.2%". A change from zero is given as an amount.
std::string change(double before, double after, std::string_view unit);

/// From the baseline, or the other build of a pair, to now, or "" if either is missing.
std::string change(const MetricOutcome& metric);

/// "5%", "exact" or "200 ns".
std::string limit(const Limit& limit, std::string_view unit);

/// "1 test", "2 tests".
std::string counted(std::size_t count, std::string_view noun);

/// Each line of `text` after `prefix`, with a final newline.
std::string indented(std::string_view text, std::string_view prefix);

/// `text` on one line, and with no character that would steer a terminal.
std::string printable(std::string_view text);

/// `text` as it has to stand in a line or a table cell of GitHub's or GitLab's Markdown to be shown
/// as it is: no markup, link, mention or emoji.
std::string markdown_text(std::string_view text);

/// A fenced block that `text` cannot close.
std::string markdown_block(std::string_view text);

}  // namespace driftgate::report
