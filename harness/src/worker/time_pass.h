#pragma once

#include "worker/pass.h"
#include "worker/sampler.h"

namespace driftgate::worker {

/// Measures `time` and `gpu.time`, as far as `request` asks for them. Nothing is instrumented.
Readings time_pass(const Subject& subject, const protocol::RunPass& request, const Clock& clock);

}  // namespace driftgate::worker
