#pragma once

// Moves all of a binary's code and data within their pages, as an edit anywhere in its sources
// might. Address space randomisation moves only whole pages.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace driftgate::runner {

/// The x86-64 executable or library `file`, with every address higher by `steps` times the
/// alignment that its data needs. It has no section headers, so it can only be loaded. Nothing if
/// it is not position-independent.
std::optional<std::string> shifted_binary(std::string_view file, std::uint64_t steps);

}  // namespace driftgate::runner
