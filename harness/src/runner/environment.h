#pragma once

#include "core/machine_class.h"
#include "runner/process.h"

namespace driftgate::runner {

/// `inherited` with every thread pool set to the case's size.
Environment timing_environment(Environment inherited, int threads);

/// The same, and with all else pinned that picks a code path, so that counts carry between
/// machines.
Environment counting_environment(Environment inherited, int threads, const Host& host);

}  // namespace driftgate::runner
