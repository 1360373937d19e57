#pragma once

#include <vector>

#include "cli/options.h"
#include "runner/catalogue.h"

namespace driftgate::cli {

/// `listed` with only the chosen tests. Throws if an executable could not be listed, if a name is
/// unknown, or if nothing is left: a command that silently did nothing would look like success.
std::vector<runner::Listed> select(std::vector<runner::Listed> listed, const Selection& selection);

std::size_t count_tests(const std::vector<runner::Listed>& listed);

}  // namespace driftgate::cli
