#pragma once

#include <string_view>

#include "core/machine_class.h"

namespace driftgate::runner {

/// From the text of /proc/cpuinfo. The result holds no clock speed and no host name.
Host parse_host(std::string_view architecture, std::string_view cpuinfo);

const Host& this_host();

/// The CPUs that this process may run on.
int available_cores();

}  // namespace driftgate::runner
