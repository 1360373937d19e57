#pragma once

#include "worker/pass.h"

namespace driftgate::worker {

/// The allocator's and the activity trace's metrics, as far as `request` asks for them, and the
/// table of kernels. It leaves the process unfit for timing. A `gpu.time` reading in `result` gets
/// its breakdown here.
void trace_gpu(const Subject& subject, const protocol::RunPass& request,
               protocol::PassResult& result);

}  // namespace driftgate::worker
