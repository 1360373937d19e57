#pragma once

#include <string_view>

namespace driftgate::cli {

/// Whether `typed` is `meant`, but for a letter or two.
bool is_slip_for(std::string_view typed, std::string_view meant);

/// Throws if a variable's name is nearly a setting's: it would be ignored, and the gate might check
/// less than its user thinks. Other names with the prefix may be the user's own.
void refuse_misspelt_variables();

}  // namespace driftgate::cli
