#pragma once

namespace driftgate::cli {

/// "driftgate 0.1.0".
const char* version();

}  // namespace driftgate::cli
