#pragma once

#include <cstdint>
#include <vector>

#include "worker/pass.h"

namespace driftgate::worker {

enum class Outlook : std::uint8_t { Usual, Unusual, MostUnusual };

/// Foresees which of the next calls will do other work than the rest: a vector that grows, a
/// periodic flush. Stepping is too slow to count every call, so it counts these and a usual one.
/// Forked copies of the process run ahead at full speed, `lead_in` calls and then the `calls` in
/// question, and show which take longer or use memory differently. This process makes no call.
std::vector<Outlook> rehearse(const Subject& subject, int lead_in, int calls);

}  // namespace driftgate::worker
