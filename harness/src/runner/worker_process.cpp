#include "runner/worker_process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <thread>

#include "core/stopwatch.h"
#include "runner/interrupt.h"

namespace driftgate::runner {
namespace {

constexpr std::size_t kKeptOutputBytes = 4096;
constexpr double kStartUpSeconds = 60;
constexpr long kBetweenPausesNs = 250'000;
/// A pause is so many times as long as the run before it, which on a busy machine is a whole slice.
constexpr double kPauseFactor = 4;
constexpr double kLongestPauseSeconds = 0.05;

}  // namespace

WorkerDied::WorkerDied(int wait_status, const std::string& stage)
    : Error(fmt::format("the worker {} in its {}: it {}",
                        WIFSIGNALED(wait_status) ? "crashed" : "quit", stage,
                        describe_status(wait_status))) {}

WorkerProcess::WorkerProcess(Command command, const std::vector<std::filesystem::path>& preload,
                             std::string& output)
    : output_(&output) {
  std::vector<Descriptor> libraries;
  std::string list;
  for (const std::filesystem::path& library : preload) {
    const int fd = libraries.emplace_back(::open(library.c_str(), O_RDONLY | O_CLOEXEC)).get();
    if (fd < 0) {
      throw system_failure("cannot open " + library.string());
    }
    // LD_PRELOAD cannot hold a path with a space or a colon, and expands a dollar sign.
    if (library.string().find_first_of(" :$") == std::string::npos) {
      list += library.string() + " ";
    } else {
      list += fmt::format("/proc/self/fd/{} ", fd);
      command.descriptors.push_back(fd);
    }
  }
  if (!list.empty()) {
    command.environment["LD_PRELOAD"].insert(0, list);
  }
  output.clear();
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw system_failure("cannot create a socket");
  }
  channel_ = Channel(Descriptor(ends[0]));
  const Descriptor theirs(ends[1]);
  command.descriptors.push_back(theirs.get());
  command.environment[protocol::kSocketVariable] = std::to_string(theirs.get());
  process_ = std::make_unique<Process>(command);
}

void WorkerProcess::keep_output() {
  process_->read_output(*output_);
  if (output_->size() > kKeptOutputBytes) {
    output_->replace(0, output_->size() - kKeptOutputBytes + 3, "...");
  }
}

std::optional<std::string> WorkerProcess::next_line(double timeout_seconds) {
  const Stopwatch waited;
  for (;;) {
    if (auto line = channel_.take_line()) {
      return line;
    }
    // Asked first, so that whatever the worker sent before it ended is still read below. The
    // socket alone would not tell: a process that the case forked may hold it open.
    const bool ended = process_->status().has_value();
    std::array<pollfd, 2> sources{
        {{closed_ ? -1 : channel_.fd(), POLLIN, 0}, {process_->output_fd(), POLLIN, 0}}};
    const bool pauses = seconds_to_pause_ > 0 && stage_ == "body";
    const long patience_ns = closed_ || pauses ? kBetweenPausesNs : 100'000'000;
    const timespec patience{0, ended ? 0 : patience_ns};
    if (::ppoll(sources.data(), sources.size(), &patience, nullptr) == 0 && pauses) {
      process_->signal(SIGSTOP);
      const double pause = std::min(kPauseFactor * since_pause_.seconds(), kLongestPauseSeconds);
      std::this_thread::sleep_for(std::chrono::duration<double>(pause));
      seconds_to_pause_ -= pause;
      since_pause_ = {};
      process_->signal(SIGCONT);
    }
    check_interrupt();
    if (sources[1].revents != 0) {
      keep_output();
    }
    if (sources[0].revents != 0) {
      closed_ = !channel_.fill();
    } else if (ended) {
      return std::nullopt;
    } else if (waited.seconds() > timeout_seconds) {
      throw Error(
          fmt::format("the worker hung in its {}: no progress for {:g} s. If it needs "
                      "longer, raise the case's timeout or DRIFTGATE_TIMEOUT",
                      stage_, timeout_seconds));
    }
  }
}

protocol::Reply WorkerProcess::next_reply(double timeout_seconds) {
  while (const auto line = next_line(timeout_seconds)) {
    protocol::Reply reply = protocol::decode_reply(*line);
    if (const auto* progress = std::get_if<protocol::Progress>(&reply)) {
      stage_ = progress->stage;
    } else {
      return reply;
    }
  }
  throw WorkerDied(process_->status().value_or(0), stage_);
}

protocol::Reply WorkerProcess::exchange(const protocol::Request& request, double timeout_seconds) {
  if (!std::exchange(greeted_, true)) {
    // A short timeout is meant for the case. Loading libtorch from a cold disk is no hang.
    const protocol::Reply reply = next_reply(std::max(timeout_seconds, kStartUpSeconds));
    const auto* hello = std::get_if<protocol::Hello>(&reply);
    if (hello == nullptr || hello->version != protocol::kVersion) {
      throw Error("the executable was built with another version of driftgate; rebuild it");
    }
  }
  channel_.send(protocol::encode(request));
  if (std::exchange(frozen_, false)) {
    process_->signal(SIGCONT);
  }
  protocol::Reply reply = next_reply(timeout_seconds);
  if (const auto* failure = std::get_if<protocol::Failure>(&reply)) {
    throw Error(failure->message);
  }
  return reply;
}

void WorkerProcess::freeze() {
  process_->signal(SIGSTOP);
  frozen_ = true;
}

void WorkerProcess::await_exit(double timeout_seconds) {
  stage_ = "exit";
  while (next_line(timeout_seconds)) {
  }
  if (const int status = process_->status().value_or(0); status != 0) {
    throw WorkerDied(status, stage_);
  }
}

}  // namespace driftgate::runner
