#pragma once

namespace driftgate::worker {

/// Makes a forked copy exit with 1 before it can do anything that its parent would feel: read or
/// write a file, whose offset the two share, or write shared memory other than the mapping at
/// `own`. Where the kernel has no seccomp, only the memory is guarded.
void isolate_copy(const void* own);

}  // namespace driftgate::worker
