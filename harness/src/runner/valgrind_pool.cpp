#include "runner/valgrind_pool.h"

#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <csignal>

#include "core/text.h"

namespace driftgate::runner {

namespace fs = std::filesystem;
using Clock = std::chrono::system_clock;

namespace {

/// Each holds about a gigabyte with libtorch loaded.
constexpr std::size_t kMaxMembers = 4;
/// Code runs up to this many times slower under Callgrind.
constexpr double kSlowdown = 50;

Command under_callgrind(const CallgrindJob& job, const fs::path& folder) {
  std::string out_file = "--callgrind-out-file=";
  for (const char c : folder.string()) {
    out_file.append(c == '%' ? 2 : 1, c);
  }
  Command command = job.worker;
  command.arguments.insert(command.arguments.begin(),
                           {job.valgrind, "--tool=callgrind", "--quiet", "--command-line-only=yes",
                            "--vgdb=no", "--instr-atstart=no", "--skip-plt=no", "--separate-recs=1",
                            "--read-inline-info=no", out_file + "/%p"});
  std::erase_if(command.environment,
                [](const auto& variable) { return variable.first.starts_with("CTEST_"); });
  return command;
}

bool has_changed_code(pid_t process, Clock::time_point since) {
  since -= std::chrono::milliseconds(20);  // File times come from a coarser clock.
  const auto changed = [&](const std::string& mapping) {
    const std::size_t path = mapping.find(" /");
    if (path == std::string::npos || mapping.find("xp ") > path) {
      return false;
    }
    struct stat status{};  // A replaced file is shown with " (deleted)", and is not found.
    return ::stat(mapping.c_str() + path + 1, &status) != 0 ||
           std::chrono::seconds(status.st_ctim.tv_sec) +
                   std::chrono::nanoseconds(status.st_ctim.tv_nsec) >=
               since.time_since_epoch();
  };
  const auto mappings = split(read_file(fmt::format("/proc/{}/maps", process)), '\n');
  return mappings.empty() || std::ranges::any_of(mappings, changed);
}

}  // namespace

ValgrindPool::Member& ValgrindPool::member_for(const CallgrindJob& job) {
  if (!folder_) {
    folder_ = std::make_unique<TemporaryFolder>();
  }
  Member wanted{under_callgrind(job, folder_->path()), file_stamp(job.worker.arguments.front()),
                Clock::now()};
  std::erase_if(members_, [](const Member& member) {
    return !member.process || has_changed_code(member.process->pid(), member.started);
  });
  const auto found = std::ranges::find_if(members_, [&](const Member& member) {
    return member.command == wanted.command && member.executable_stamp == wanted.executable_stamp;
  });
  if (found != members_.end()) {
    members_.splice(members_.begin(), members_, found);
    members_.front().output.clear();
    return members_.front();
  }
  if (members_.size() == kMaxMembers) {
    members_.pop_back();
  }
  Member& member = members_.emplace_front(std::move(wanted));
  try {
    member.process = std::make_unique<WorkerProcess>(
        member.command, std::vector<fs::path>{job.shim}, member.output);
  } catch (const Error& error) {
    throw Error(
        fmt::format("this body needs Callgrind, but {}. Install Valgrind, or leave "
                    "instructions out of DRIFTGATE_METRICS",
                    error.what()));
  }
  return member;
}

CallgrindRun ValgrindPool::run(const CallgrindJob& job) {
  protocol::RunPass pass = job.pass;
  pass.fork = true;
  CallgrindRun run;
  Member* member = nullptr;
  try {
    member = &member_for(job);
    run.result = member->process->ask<protocol::PassResult>(pass, kSlowdown * job.timeout_seconds);
  } catch (const Error& error) {
    const auto* died = dynamic_cast<const WorkerDied*>(&error);
    run.failure =
        died != nullptr && died->killed_by(SIGILL)
            ? "Valgrind cannot run one of its instructions, as with AVX-512. Build it with "
              "-march=x86-64-v3 or lower, or leave instructions out of DRIFTGATE_METRICS"
            : error.what();
  }
  if (member != nullptr) {
    run.output = member->output;
    if (!run.failure.empty()) {
      member->process.reset();
    }
  }
  for (int part = 1; run.failure.empty(); ++part) {
    const fs::path dump = folder_->path() / fmt::format("{}.{}", run.result.pid, part);
    if (!fs::exists(dump)) {
      break;
    }
    run.dumps.push_back(dump);
  }
  return run;
}

}  // namespace driftgate::runner
