#pragma once

// Finds out whether an instruction count depends on where the linker has put things.

#include <string>
#include <vector>

#include "runner/launcher.h"

namespace driftgate::runner {

/// The instructions that `pass` counts with the project's binaries moved to other addresses. Empty
/// unless the layout, and nothing else, makes them differ from `usual`. `libraries` are those that
/// the test has loaded.
std::vector<double> counts_in_other_layouts(const Launcher& launcher, const CaseSpec& spec,
                                            const protocol::RunPass& pass,
                                            const std::vector<std::string>& libraries,
                                            double usual);

}  // namespace driftgate::runner
