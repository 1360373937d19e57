#pragma once

#include "core/machine_class.h"
#include "runner/process.h"

namespace driftgate::runner {

/// `inherited` with only the GPU visible that CTest has allotted to this test, if it has. The
/// resource's id counts along DRIFTGATE_GPUS, or else along CUDA_VISIBLE_DEVICES.
Environment on_allotted_gpu(Environment inherited);

/// `inherited` with OpenMP threads that sleep, and do not spin, when they have no work.
Environment with_sleepy_pools(Environment inherited);

/// `inherited` with every thread pool set to the case's size.
Environment timing_environment(Environment inherited, int threads);

/// The same, and with all else pinned that picks a code path, so that counts carry between
/// machines.
Environment counting_environment(Environment inherited, int threads, const Host& host);

}  // namespace driftgate::runner
