#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace driftgate::standalone {

/// A statement whose result nothing uses, so that an optimiser may remove it.
struct LooseResult {
  std::size_t begin = 0;  ///< Offsets in the code. The end is past any semicolon.
  std::size_t end = 0;
  std::string variable;  ///< The one that it initialises. Empty: it is an expression.
};

/// The outermost statements of `code` that are surely expressions or `Type name = ...`. Anything in
/// doubt is left out, since C++ cannot be parsed without its declarations.
std::vector<LooseResult> loose_results(std::string_view code);

}  // namespace driftgate::standalone
