#pragma once

#include "runner/valgrind_pool.h"

// Under ctest each test is a process of its own, and would start Valgrind anew. So the first test
// that needs it starts a broker, `driftgate broker`, which holds one ValgrindPool for that ctest
// run. The run's last test stops the broker, and it stops by itself if ctest dies.
namespace driftgate::runner {

/// `ctest` is the process that the broker belongs to.
CallgrindRun run_through_broker(int ctest, const CallgrindJob& job);

/// Returns when that run's broker, if it has one, has ended all its workers.
void stop_broker(int ctest);

/// The broker's main loop, on the listening socket that it was started with.
void serve_as_broker(int ctest, int socket);

}  // namespace driftgate::runner
