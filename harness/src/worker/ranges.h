#pragma once

#include "worker/pass.h"
#include "worker/sampler.h"

namespace driftgate::worker {

/// Whether `work` enters any named range. On a GPU, each is emitted as NVTX.
bool announce_ranges(Gpu* gpu, const Work& work);

/// Times the named ranges of some calls, in the order that they are first entered.
std::vector<RangeUse> time_ranges(const Subject& subject, const Clock& clock);

}  // namespace driftgate::worker
