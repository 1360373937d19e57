#include "runner/process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <cstring>
#include <functional>

#include "core/error.h"
#include "core/file.h"
#include "core/leftovers.h"
#include "core/text.h"
#include "runner/interrupt.h"

namespace driftgate::runner {
namespace {

struct Pipe {
  Descriptor read;
  Descriptor write;

  Pipe() {
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0) {
      throw system_failure("cannot create a pipe");
    }
    read = Descriptor(ends[0]);
    write = Descriptor(ends[1]);
  }
};

std::vector<char*> pointers_to(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& text : strings) {
    pointers.push_back(text.data());
  }
  pointers.push_back(nullptr);
  return pointers;
}

void redirect(int output, int errors) {
  const int nothing = ::open("/dev/null", O_RDWR | O_CLOEXEC);
  ::dup2(nothing, STDIN_FILENO);
  ::dup2(output < 0 ? nothing : output, STDOUT_FILENO);
  ::dup2(errors < 0 ? nothing : errors, STDERR_FILENO);
}

/// Returns only if it fails, with errno set.
void become(const Command& command) {
  for (const int fd : command.descriptors) {
    ::fcntl(fd, F_SETFD, 0);
  }
  if (!command.folder.empty() && ::chdir(command.folder.c_str()) != 0) {
    return;
  }
  std::vector<std::string> arguments = command.arguments;
  std::vector<std::string> environment;
  environment.reserve(command.environment.size());
  for (const auto& [name, value] : command.environment) {
    environment.push_back(fmt::format("{}={}", name, value));
  }
  ::execvpe(arguments.front().c_str(), pointers_to(arguments).data(),
            pointers_to(environment).data());
}

int reap(pid_t child) {
  int status = 0;
  while (::waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return status;
}

/// `prepare` runs in the child, which is more than posix_spawn allows.
pid_t spawn(const Command& command, const std::function<void()>& prepare) {
  Pipe failure;
  const pid_t child = ::fork();
  int code = errno;
  if (child == 0) {
    prepare();
    become(command);
    code = errno;
    ::_exit(::write(failure.write.get(), &code, sizeof code) > 0 ? 127 : 126);
  }
  failure.write = Descriptor();
  if (child < 0 || ::read(failure.read.get(), &code, sizeof code) > 0) {
    if (child > 0) {
      reap(child);
    }
    throw system_failure("cannot start " + command.arguments.front(), code);
  }
  return child;
}

}  // namespace

Environment current_environment() {
  Environment environment;
  for (char* const* entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (const std::size_t equals = text.find('='); equals != std::string_view::npos) {
      environment.emplace(text.substr(0, equals), text.substr(equals + 1));
    }
  }
  return environment;
}

Process::Process(const Command& command) {
  Pipe output;
  pid_ = spawn(command, [&, parent = ::getpid()] {
    ::setpgid(0, 0);
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (::getppid() != parent) {
      ::_exit(1);
    }
    redirect(output.write.get(), command.capture_errors ? output.write.get() : -1);
  });
  output_ = std::move(output.read);
  ::fcntl(output_.get(), F_SETFL, O_NONBLOCK);
}

Process::~Process() {
  signal(SIGKILL);
  reap(pid_);
  remove_leftovers_of(pid_);
}

void Process::signal(int number) const { ::kill(-pid_, number); }

bool Process::read_output(std::string& into) {
  std::array<char, 65536> chunk{};
  const ssize_t size = ::read(output_.get(), chunk.data(), chunk.size());
  if (size > 0) {
    into.append(chunk.data(), static_cast<std::size_t>(size));
  } else if (size == 0) {
    output_ = Descriptor();
  }
  return size > 0;
}

std::optional<int> Process::status() {
  // The child is left unreaped, so that its group's number cannot be reused before it is killed.
  siginfo_t info{};
  if (!status_ &&
      ::waitid(P_PID, static_cast<id_t>(pid_), &info, WEXITED | WNOHANG | WNOWAIT) == 0 &&
      info.si_pid != 0) {
    status_ = info.si_code == CLD_EXITED ? W_EXITCODE(info.si_status, 0) : info.si_status;
  }
  return status_;
}

Completed run_to_end(const Command& command) {
  Process process(command);
  std::string output;
  for (;;) {
    const auto status = process.status();
    while (process.read_output(output)) {
    }
    if (status) {
      return {*status, output};
    }
    pollfd readable{process.output_fd(), POLLIN, 0};
    ::poll(&readable, 1, process.output_fd() < 0 ? 1 : 100);
    check_interrupt();
  }
}

int run_in_foreground(const Command& command) {
  return reap(spawn(command, [] {}));
}

std::string process_identity(pid_t process) {
  const std::string stat = read_file(fmt::format("/proc/{}/stat", process));
  return fmt::format("{}-{}", process,
                     split(std::string_view(stat).substr(stat.rfind(')') + 1), ' ').at(19));
}

std::string describe_status(int wait_status) {
  if (WIFSIGNALED(wait_status)) {
    const int signal = WTERMSIG(wait_status);
    return fmt::format("was killed by signal {} ({})", signal, ::strsignal(signal));
  }
  return fmt::format("exited with status {}", WEXITSTATUS(wait_status));
}

}  // namespace driftgate::runner
