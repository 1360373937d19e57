#include "runner/launcher.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <csignal>

#include "runner/environment.h"
#include "runner/host.h"

namespace driftgate::runner {

namespace fs = std::filesystem;
using protocol::PassKind;

namespace {

/// Code runs up to this many times slower under Callgrind.
constexpr double kCallgrindSlowdown = 50;

std::string escape_percent(const std::string& path) {
  std::string out;
  for (const char c : path) {
    out.append(c == '%' ? 2 : 1, c);
  }
  return out;
}

}  // namespace

std::unique_ptr<WorkerProcess> Launcher::start(Setup setup, std::vector<std::string> arguments) {
  if (!fs::exists(target_.executable)) {
    throw Error(fmt::format("{} is not built; build the target {}", target_.executable.string(),
                            target_.name));
  }
  arguments.push_back(target_.executable);
  Command command{.arguments = std::move(arguments), .folder = target_.working_folder};
  Descriptor shim;
  if (setup.counting) {
    shim = Descriptor(::open(settings_->shim.c_str(), O_RDONLY | O_CLOEXEC));
    if (!shim) {
      throw system_failure("cannot open " + settings_->shim.string());
    }
    command.environment = counting_environment(command.environment, setup.threads, this_host());
    // By descriptor, because LD_PRELOAD cannot hold a path with a space or a colon.
    std::string& preload = command.environment["LD_PRELOAD"];
    preload = fmt::format("/proc/self/fd/{} {}", shim.get(), preload);
    command.descriptors.push_back(shim.get());
  } else {
    command.environment = timing_environment(command.environment, setup.threads);
  }
  output_.clear();
  return std::make_unique<WorkerProcess>(std::move(command), output_);
}

std::unique_ptr<WorkerProcess> Launcher::start_valgrind(int threads) {
  if (!dump_folder_) {
    dump_folder_ = std::make_unique<TemporaryFolder>();
  }
  try {
    return start({true, threads},
                 {settings_->valgrind, "--tool=callgrind", "--quiet", "--command-line-only=yes",
                  "--vgdb=no", "--instr-atstart=no", "--skip-plt=no", "--separate-recs=1",
                  "--dump-line=no", "--read-inline-info=no",
                  "--callgrind-out-file=" + escape_percent(dump_folder_->path()) + "/%p"});
  } catch (const Error& error) {
    throw Error(
        fmt::format("this body needs Callgrind, but {}. Install Valgrind, or leave "
                    "instructions out of DRIFTGATE_METRICS",
                    error.what()));
  }
}

double Launcher::timeout_for(const CaseSpec& spec) const {
  return spec.timeout_seconds > 0 ? spec.timeout_seconds : settings_->timeout_seconds;
}

std::vector<CaseSpec> Launcher::list() {
  return start({false, 1})
      ->ask<protocol::Listing>(protocol::List{}, settings_->timeout_seconds)
      .cases;
}

protocol::Description Launcher::describe(const std::string& case_name, PassKind likely) {
  spare_.reset();
  spare_setup_ = {likely == PassKind::Count, 1};
  auto worker = start(spare_setup_);
  try {
    auto description = worker->ask<protocol::Description>(protocol::Describe{case_name},
                                                          settings_->timeout_seconds);
    spare_ = std::move(worker);
    return description;
  } catch (const WorkerDied&) {
    if (likely != PassKind::Count) {
      throw;
    }
  }
  // A sanitizer's runtime refuses to start behind the shim.
  return describe(case_name, PassKind::Time);
}

protocol::PassResult Launcher::run(const CaseSpec& spec, protocol::RunPass pass) {
  const Setup setup{pass.kind == PassKind::Count, spec.threads};
  std::unique_ptr<WorkerProcess> worker = std::move(spare_);
  if (!worker || spare_setup_ != setup) {
    worker.reset();
    worker = start(setup);
  }
  pass.case_name = spec.name;
  auto result = worker->ask<protocol::PassResult>(pass, timeout_for(spec));
  if (pass.kind == PassKind::Once) {
    worker->await_exit(timeout_for(spec));
  }
  return result;
}

Profiled Launcher::run_profiled(const CaseSpec& spec, protocol::RunPass pass) {
  // Taken out while in use, so that one that fails is killed and not used again.
  std::unique_ptr<WorkerProcess> valgrind = std::move(valgrinds_[spec.threads]);
  if (!valgrind) {
    valgrind = start_valgrind(spec.threads);
  }
  pass.case_name = spec.name;
  pass.fork = true;
  Profiled out;
  try {
    out.result = valgrind->ask<protocol::PassResult>(pass, kCallgrindSlowdown * timeout_for(spec));
  } catch (const WorkerDied& died) {
    if (!died.killed_by(SIGILL)) {
      throw;
    }
    throw Error(
        "Valgrind cannot run one of its instructions, as with AVX-512. Build it with "
        "-march=x86-64-v3 or lower, or leave instructions out of DRIFTGATE_METRICS");
  }
  valgrinds_[spec.threads] = std::move(valgrind);
  for (int part = 1;; ++part) {
    const fs::path dump = dump_folder_->path() / fmt::format("{}.{}", out.result.pid, part);
    if (!fs::exists(dump)) {
      return out;
    }
    out.dumps.push_back(read_file(dump));
    fs::remove(dump);
  }
}

}  // namespace driftgate::runner
