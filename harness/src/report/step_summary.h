#pragma once

#include <string_view>

namespace driftgate::report {

/// Adds Markdown to the page of a GitHub Actions job, if GITHUB_STEP_SUMMARY is set. GitHub drops
/// a step's summary that is over 1 MiB, so text that would not fit is replaced by a line that says
/// so. Throws if the file cannot be written.
void append_step_summary(std::string_view markdown);

}  // namespace driftgate::report
