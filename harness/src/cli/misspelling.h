#pragma once

namespace driftgate::cli {

/// Throws if a variable's name is nearly a setting's: it would be ignored, and the gate might check
/// less than its user thinks. Other names with the prefix may be the user's own.
void refuse_misspelt_variables();

}  // namespace driftgate::cli
