#include "runner/valgrind_broker.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "core/json.h"
#include "runner/interrupt.h"

namespace driftgate::runner {
namespace {

constexpr const char* kStop = "stop";

/// An abstract socket's name leaves no file behind.
class Address {
 public:
  explicit Address(int ctest) {
    const std::string name = fmt::format("driftgate-{}-{}", ::geteuid(), process_identity(ctest));
    address_.sun_family = AF_UNIX;
    name.copy(&address_.sun_path[1], sizeof address_.sun_path - 1);
  }

  /// Not open if nobody listens.
  Descriptor connect() const { return open(::connect); }

  /// Not open if somebody else has the name.
  Descriptor listen() const {
    Descriptor socket = open(::bind);
    return socket && ::listen(socket.get(), SOMAXCONN) == 0 ? std::move(socket) : Descriptor();
  }

 private:
  Descriptor open(int (*attach)(int, const sockaddr*, socklen_t)) const {
    Descriptor socket(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
    const auto* generic = reinterpret_cast<const sockaddr*>(&address_);
    return attach(socket.get(), generic, sizeof address_) == 0 ? std::move(socket) : Descriptor();
  }

  sockaddr_un address_{};
};

/// Abstract sockets have no permissions, and a job is a command to run.
bool is_own_user(const Descriptor& socket) {
  ucred peer{};
  socklen_t size = sizeof peer;
  return ::getsockopt(socket.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
         peer.uid == ::geteuid();
}

void await(int fd) {
  pollfd readable{fd, POLLIN, 0};
  do {
    check_interrupt();
  } while (::poll(&readable, 1, 100) <= 0);
}

std::optional<std::string> next_line(Channel& channel) {
  auto line = channel.take_line();
  for (bool open = true; !line && open; line = channel.take_line()) {
    await(channel.fd());
    open = channel.fill();
  }
  return line;
}

Descriptor reach_or_start(int ctest) {
  const Address address(ctest);
  for (int attempt = 0; attempt < 100; ++attempt) {
    if (Descriptor socket = address.connect(); socket && is_own_user(socket)) {
      return socket;
    }
    if (const Descriptor listening = address.listen()) {
      start_detached({.arguments = {own_executable(), "broker", "--ctest", std::to_string(ctest),
                                    "--socket", std::to_string(listening.get())},
                      .folder = "/",
                      .descriptors = {listening.get()}});
    } else {
      ::poll(nullptr, 0, 10);  // Another test is between its bind and its listen.
    }
  }
  throw Error("cannot reach the process that runs Valgrind for this ctest run");
}

std::string answer(ValgrindPool& pool, const std::string& line) {
  const Json in = Json::parse(line);
  CallgrindJob job;
  in.at("arguments").get_to(job.worker.arguments);
  job.worker.environment = in.at("environment").get<Environment>();
  job.worker.folder = in.at("folder").get<std::string>();
  in.at("valgrind").get_to(job.valgrind);
  in.at("shim").get_to(job.shim);
  job.pass =
      std::get<protocol::RunPass>(protocol::decode_request(in.at("pass").get<std::string>()));
  in.at("timeout").get_to(job.timeout_seconds);
  const CallgrindRun run = pool.run(job);
  return dump({{"failure", run.failure},
               {"result", protocol::encode(run.result)},
               {"dumps", run.dumps},
               {"output", run.output}},
              -1) +
         "\n";
}

}  // namespace

CallgrindRun run_through_broker(int ctest, const CallgrindJob& job) {
  Channel channel(reach_or_start(ctest));
  channel.send(dump({{"arguments", job.worker.arguments},
                     {"environment", job.worker.environment},
                     {"folder", job.worker.folder.string()},
                     {"valgrind", job.valgrind},
                     {"shim", job.shim},
                     {"pass", protocol::encode(job.pass)},
                     {"timeout", job.timeout_seconds}},
                    -1) +
               "\n");
  const auto line = next_line(channel);
  if (!line) {
    throw Error("the process that runs Valgrind for this ctest run has died");
  }
  const Json in = Json::parse(*line);
  return {
      in.at("failure"),
      std::get<protocol::PassResult>(protocol::decode_reply(in.at("result").get<std::string>())),
      in.at("dumps").get<std::vector<std::string>>(), in.at("output")};
}

void stop_broker(int ctest) {
  if (Descriptor socket = Address(ctest).connect(); socket && is_own_user(socket)) {
    Channel channel(std::move(socket));
    channel.send(std::string(kStop) + "\n");
    next_line(channel);
  }
}

void serve_as_broker(int ctest, int socket) {
  const Descriptor listening(socket);
  ::fcntl(socket, F_SETFD, FD_CLOEXEC);
  interrupt_after(ctest);
  std::optional<Channel> client;  // Outlives the pool, so that a stop returns after the cleanup.
  ValgrindPool pool;
  for (;;) {
    client.reset();
    await(socket);
    if (Descriptor accepted(::accept4(socket, nullptr, nullptr, SOCK_CLOEXEC));
        is_own_user(accepted)) {
      const auto line = next_line(client.emplace(std::move(accepted)));
      if (line == kStop) {
        return;
      }
      if (line) {
        client->send(answer(pool, *line));
      }
    }
  }
}

}  // namespace driftgate::runner
