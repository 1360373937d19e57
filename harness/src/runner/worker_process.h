#pragma once

#include <memory>
#include <optional>
#include <string>

#include "core/channel.h"
#include "core/error.h"
#include "core/protocol.h"
#include "core/stopwatch.h"
#include "runner/process.h"

namespace driftgate::runner {

/// A worker ended without an answer.
class WorkerDied : public Error {
 public:
  WorkerDied(int wait_status, const std::string& stage);
};

/// One running worker. Every wait has a timeout, which each sign of life from the worker restarts.
class WorkerProcess {
 public:
  /// Returns at once, while the worker starts. The end of what it prints is kept in `output`.
  WorkerProcess(Command command, const std::vector<std::filesystem::path>& preload,
                std::string& output);

  /// Throws Error if the case fails or hangs, and WorkerDied if it crashes.
  protocol::Reply exchange(const protocol::Request& request, double timeout_seconds);

  template <class Expected>
  Expected ask(const protocol::Request& request, double timeout_seconds) {
    return expect<Expected>(exchange(request, timeout_seconds));
  }

  template <class Expected>
  static Expected expect(protocol::Reply reply) {
    if (auto* expected = std::get_if<Expected>(&reply)) {
      return std::move(*expected);
    }
    throw Error("the worker answered out of turn");
  }

  /// Stops all its threads until the next request.
  void freeze();

  /// Keeps stopping it while it runs its body, which then takes about five times as long, or at
  /// most six seconds more.
  void hold_up() { seconds_to_pause_ = 6; }

  pid_t pid() const { return process_->pid(); }

  /// Waits for the worker to exit, and throws unless it succeeds.
  void await_exit(double timeout_seconds);

 private:
  protocol::Reply next_reply(double timeout_seconds);
  /// Nothing if the worker has exited.
  std::optional<std::string> next_line(double timeout_seconds);
  void keep_output();

  Channel channel_{Descriptor()};
  std::unique_ptr<Process> process_;
  std::string* output_;
  std::string stage_ = "start-up";
  bool greeted_ = false;
  bool closed_ = false;
  bool frozen_ = false;
  double seconds_to_pause_ = 0;
  Stopwatch since_pause_;
};

}  // namespace driftgate::runner
