#pragma once

#include <string>

#include "report/overview.h"

namespace driftgate::report {

/// Markdown about the tests that ran at the newest commit. It stays under the 65,536 characters of
/// a comment on GitHub, and says what it leaves out.
std::string overview_markdown(const Overview& overview);

}  // namespace driftgate::report
