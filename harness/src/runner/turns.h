#pragma once

#include <optional>

#include "runner/worker_process.h"

namespace driftgate::runner {

struct PairResult {
  protocol::PassResult own;
  protocol::PassResult other;
  std::string other_failure;  ///< Why `other` is empty.
};

/// Runs a timing pass in two workers, a few milliseconds each in turn, in random order and on one
/// core. The one that waits is stopped, so that its threads do not spin. Throws if `own` fails.
PairResult take_turns(WorkerProcess& own, protocol::RunPass own_pass, WorkerProcess& other,
                      protocol::RunPass other_pass, double timeout_seconds);

}  // namespace driftgate::runner
