#pragma once

#include <span>
#include <string>

#include "history/comparison.h"

namespace driftgate::report {

/// A table of all the pairs, then every part that differs. With `inclusive`, a function's count
/// includes its callees'.
std::string comparison_text(const history::Comparison& comparison, bool inclusive);
std::string comparison_json(std::span<const history::Pair> pairs, bool inclusive);

}  // namespace driftgate::report
