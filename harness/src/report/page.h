#pragma once

#include <string>

#include "report/overview.h"

namespace driftgate::report {

/// One HTML file that loads nothing else.
std::string overview_page(const Overview& overview);

/// What the page shows, without the charts' points.
std::string overview_json(const Overview& overview);

}  // namespace driftgate::report
