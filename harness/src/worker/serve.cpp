// A case executable's main loop: it answers the judge, or hands over to it when run by hand.

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <iostream>

#include "core/channel.h"
#include "core/error.h"
#include "worker/description.h"
#include "worker/execute.h"

namespace driftgate::worker {
namespace {

/// Skips static destructors, which cost libtorch tens of milliseconds.
[[noreturn]] void leave() {
  std::cout.flush();
  static_cast<void>(std::fflush(nullptr));
  ::_exit(0);
}

Case find(const std::string& name) {
  const std::vector<Case> cases = expand(registrations(), name);
  const auto found = std::ranges::find(cases, name, [](const Case& c) { return c.spec.name; });
  if (found == cases.end()) {
    throw Error("the executable has no case of this name");
  }
  if (!found->spec.problem.empty()) {
    throw Error(found->spec.problem);
  }
  return *found;
}

class Server {
 public:
  Server(int socket, const Build& build) : channel_(Descriptor(socket)), build_(build) {
    ::fcntl(socket, F_SETFD, FD_CLOEXEC);
  }

  void serve() {
    reply(protocol::Hello{});
    bool serving = true;
    while (serving) {
      const auto line = channel_.receive();
      try {
        serving = line && std::visit([&](const auto& request) { return answer(request); },
                                     protocol::decode_request(*line));
      } catch (const std::exception& error) {
        reply(protocol::Failure{error.what()});
      }
    }
  }

 private:
  void reply(const protocol::Reply& message) const {
    std::cout.flush();
    static_cast<void>(std::fflush(nullptr));
    channel_.send(protocol::encode(message));
  }

  // Each `answer` returns whether to wait for another request.

  bool answer(const protocol::List& /*request*/) const {
    protocol::Listing listing;
    for (Case& test : expand(registrations())) {
      listing.cases.push_back(std::move(test.spec));
    }
    reply(listing);
    return true;
  }

  bool answer(const protocol::Describe& request) const {
    reply(describe(find(request.case_name).spec, build_));
    return true;
  }

  static bool answer(const protocol::Go& /*request*/) { throw Error("no pass waits for its turn"); }

  bool answer(const protocol::RunPass& request) {
    const Case test = find(request.case_name);
    reply(execute(test, request, build_, channel_));
    if (request.kind != protocol::PassKind::Once) {
      leave();
    }
    return false;  // Coverage files and leak reports are written on a normal exit.
  }

  Channel channel_;
  Build build_;
};

/// A profiler stands between the judge and this process, and may not pass a socket on.
int run_profiled(const std::string& name, const Build& build) {
  protocol::RunPass request;
  request.kind = protocol::PassKind::Profile;
  Channel nobody{Descriptor()};
  const protocol::Reply reply = execute(find(name), request, build, nobody);
  const auto* failure = std::get_if<protocol::Failure>(&reply);
  std::cerr << (failure == nullptr ? "" : name + ": " + failure->message + "\n");
  return failure == nullptr ? 0 : 2;
}

int hand_over(std::span<char*> arguments, const Build& build) {
  const std::string self = std::filesystem::read_symlink("/proc/self/exe");
  std::vector<const char*> command{build.judge, "run",        "--build",  build.folder,
                                   "--config",  build.config, "--worker", self.c_str()};
  command.insert(command.end(), arguments.begin(), arguments.end());
  command.push_back(nullptr);
  ::execv(build.judge, const_cast<char* const*>(command.data()));
  std::cerr << system_failure(std::string("cannot start ") + build.judge).what() << '\n';
  return 2;
}

}  // namespace

int run(int argc, char** argv, const Build& build) {
  if (const char* name = std::getenv(protocol::kProfileVariable)) {
    return run_profiled(name, build);
  }
  const char* socket = std::getenv(protocol::kSocketVariable);
  if (socket == nullptr) {
    return hand_over({argv + 1, argv + argc}, build);
  }
  Server server(std::stoi(socket), build);
  ::unsetenv(protocol::kSocketVariable);
  server.serve();
  return 0;
}

}  // namespace driftgate::worker
