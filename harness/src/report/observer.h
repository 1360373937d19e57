#pragma once

#include <string>

#include "core/details.h"

namespace driftgate::report {

/// The lines that FAI-PEP reads. It counts each as a run and keeps the last ones, so the
/// iterations' come after all others.
std::string observer_lines(const Details& details);

}  // namespace driftgate::report
