#pragma once

#include <chrono>
#include <list>
#include <memory>

#include "core/file.h"
#include "runner/worker_process.h"

namespace driftgate::runner {

/// A count pass to run under Callgrind.
struct CallgrindJob {
  Command worker;
  std::string valgrind;
  std::string shim;
  protocol::RunPass pass;
  double timeout_seconds = 0;
};

struct CallgrindRun {
  std::string failure;  ///< Empty if it succeeded.
  protocol::PassResult result;
  std::vector<std::string> dumps;  ///< Files, in order, for the caller to remove.
  std::string output;
};

/// Keeps workers running under Valgrind, which takes seconds to start libtorch. Each job is a fork.
/// A worker serves only jobs with its own command and environment, and only while no code that it
/// loaded has changed on disk.
class ValgrindPool {
 public:
  CallgrindRun run(const CallgrindJob& job);

 private:
  struct Member {
    Command command;
    std::string executable_stamp;
    std::chrono::system_clock::time_point started;
    std::string output = {};
    std::unique_ptr<WorkerProcess> process = {};
  };

  /// Moves the member for this job to the front.
  Member& member_for(const CallgrindJob& job);

  std::unique_ptr<TemporaryFolder> folder_;
  std::list<Member> members_;  ///< Most recently used first.
};

}  // namespace driftgate::runner
