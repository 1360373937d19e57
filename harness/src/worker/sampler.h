#pragma once

#include <cstdint>
#include <functional>

namespace driftgate::worker {

/// Nanoseconds since some fixed moment.
using Clock = std::function<double()>;

double steady_nanoseconds();

/// Makes `calls` calls and returns the nanoseconds of them that count.
using TimedBlock = std::function<double(std::uint64_t calls)>;

/// Nanoseconds per call in the fastest block of about a millisecond, after a warm-up.
/// Disturbances only ever add time, so the fastest block is the steadiest figure that one process
/// can give. `between_blocks` gets the fraction of the sampling that is done.
double fastest_block(const TimedBlock& block, const Clock& clock,
                     const std::function<void(double done)>& between_blocks);

}  // namespace driftgate::worker
