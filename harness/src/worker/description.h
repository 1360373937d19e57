#pragma once

#include "core/protocol.h"
#include "worker/backends.h"

namespace driftgate::worker {

/// What the judge must know before it measures a test. Only a CUDA case starts CUDA.
protocol::Description describe(const CaseSpec& spec, const Build& build);

/// Throws GpuAbsent if the build or the machine has none.
std::unique_ptr<Gpu> open_gpu(const Build& build);

}  // namespace driftgate::worker
