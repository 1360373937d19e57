#include "runner/launcher.h"

#include <fmt/format.h>

#include "core/file.h"
#include "core/text.h"
#include "runner/environment.h"
#include "runner/host.h"

namespace driftgate::runner {

using protocol::PassKind;

namespace {

// A body runs up to so many times slower when it is counted.
constexpr double kEngineSlowdown = 5;
constexpr double kCallgrindSlowdown = 50;

}  // namespace

Command Launcher::command_for(Setup setup) const {
  if (!std::filesystem::exists(target_.executable)) {
    throw Error(fmt::format("{} is not built; build the target {}", target_.executable.string(),
                            target_.name));
  }
  Environment inherited = on_allotted_gpu(current_environment());
  if (setup.sleepy) {
    inherited = with_sleepy_pools(std::move(inherited));
  }
  return {.arguments = {target_.executable},
          .environment = setup.counting ? counting_environment(std::move(inherited), setup.threads,
                                                               this_host())
                                        : timing_environment(std::move(inherited), setup.threads),
          .folder = target_.working_folder};
}

std::unique_ptr<WorkerProcess> Launcher::start(Setup setup) {
  std::vector<std::filesystem::path> preload = target_.preload;
  if (setup.counting) {
    preload.insert(preload.begin(), settings_->shim);
  }
  return std::make_unique<WorkerProcess>(command_for(setup), preload, output_);
}

std::unique_ptr<WorkerProcess> Launcher::spare_or_new(Setup setup) {
  if (spare_setup_ != setup) {
    spare_.reset();
  }
  return spare_ ? std::move(spare_) : start(setup);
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
  const auto ask = [&](Setup setup) {
    spare_.reset();
    auto worker = start(setup);
    auto description = worker->ask<protocol::Description>(protocol::Describe{case_name},
                                                          settings_->timeout_seconds);
    spare_ = std::move(worker);
    spare_setup_ = setup;
    return description;
  };
  try {
    return ask({likely == PassKind::Count, 1});
  } catch (const WorkerDied&) {
    if (likely != PassKind::Count) {
      throw;
    }
  }
  return ask({false, 1});  // A sanitizer's runtime refuses to start behind the shim.
}

protocol::Description Launcher::describe_measurable(const std::string& case_name) {
  protocol::Description test = describe(case_name, PassKind::Time);
  if (!test.spec.unmeasurable.empty()) {
    throw Error(test.spec.unmeasurable + " measures nothing; use a Release build");
  }
  return test;
}

protocol::PassResult Launcher::run(const CaseSpec& spec, protocol::RunPass pass) {
  const auto worker =
      spare_or_new({pass.kind == PassKind::Count, spec.threads, pass.kind == PassKind::Threads});
  pass.case_name = spec.name;
  const double slowdown = pass.method == protocol::CountMethod::Engine ? kEngineSlowdown : 1;
  auto result = worker->ask<protocol::PassResult>(pass, slowdown * timeout_for(spec));
  if (pass.kind == PassKind::Once) {
    worker->await_exit(timeout_for(spec));
  }
  return result;
}

protocol::PassResult Launcher::run_held_up(const CaseSpec& spec, protocol::RunPass pass) {
  spare_setup_ = {true, spec.threads};
  spare_ = start(spare_setup_);
  spare_->hold_up();
  return run(spec, std::move(pass));
}

PairResult Launcher::run_paired(const CaseSpec& spec, protocol::RunPass pass, Launcher& other,
                                protocol::RunPass other_pass) {
  pass.case_name = other_pass.case_name = spec.name;
  const auto own = spare_or_new({false, spec.threads});
  std::unique_ptr<WorkerProcess> theirs;
  try {
    theirs = other.start({false, spec.threads});
    const auto test =
        theirs->ask<protocol::Description>(protocol::Describe{spec.name}, timeout_for(spec));
    if (!test.spec.unmeasurable.empty()) {
      throw Error("it is " + test.spec.unmeasurable);
    }
  } catch (const Error& error) {
    theirs.reset();
    return {own->ask<protocol::PassResult>(pass, timeout_for(spec)), {}, error.what()};
  }
  return take_turns(*own, pass, *theirs, other_pass, timeout_for(spec));
}

Survey Launcher::survey(const CaseSpec& spec) {
  const TemporaryFolder folder;
  const auto list = folder.path() / "opened";
  write_file(list, "");
  Command command = command_for({false, spec.threads});
  command.environment[protocol::kOpenedVariable] = list;
  protocol::RunPass once;
  once.case_name = spec.name;
  const auto result = WorkerProcess(command, {settings_->spy}, output_)
                          .ask<protocol::PassResult>(once, timeout_for(spec));

  Survey out;
  for (const std::string& library : result.libraries) {
    if (!library.ends_with(settings_->spy.filename().string()) && !library.starts_with("/proc/")) {
      out.libraries.emplace_back(library);
    }
  }
  std::map<std::string, std::set<char>> uses;
  for (const std::string& entry : split(read_file(list), '\0')) {
    uses[entry.substr(1)].insert(entry.front());
  }
  for (const auto& [file, how] : uses) {
    // The last is the CUDA driver's cache of compiled kernels.
    const bool is_system = file.starts_with("/proc/") || file.starts_with("/sys/") ||
                           file.starts_with("/dev/") || file.contains("/.nv/");
    if (!is_system && how.size() == 2) {
      out.scratch.emplace(file);
    } else if (!is_system && how.contains('r') && std::filesystem::is_regular_file(file)) {
      out.inputs.emplace(file);
    }
  }
  return out;
}

CallgrindRun Launcher::run_under_callgrind(const CaseSpec& spec, protocol::RunPass pass) {
  pass.case_name = spec.name;
  const TemporaryFolder folder;
  std::string out_file = "--callgrind-out-file=";
  for (const char c : folder.path().string()) {
    out_file.append(c == '%' ? 2 : 1, c);
  }
  Command command = command_for({true, spec.threads});
  command.arguments.insert(
      command.arguments.begin(),
      {settings_->valgrind, "--tool=callgrind", "--quiet", "--command-line-only=yes", "--vgdb=no",
       "--instr-atstart=no", "--skip-plt=no", "--separate-recs=1", "--read-inline-info=no",
       out_file + "/%p"});
  std::optional<WorkerProcess> worker;
  try {
    worker.emplace(command, std::vector{settings_->shim}, output_);
  } catch (const Error& error) {
    throw Error(fmt::format(
        "instructions are counted by Callgrind here, but {}. Install Valgrind, or leave "
        "instructions out of DRIFTGATE_METRICS",
        error.what()));
  }
  CallgrindRun run{worker->ask<protocol::PassResult>(pass, kCallgrindSlowdown * timeout_for(spec)),
                   {}};
  const auto next_dump = [&] {
    return folder.path() / fmt::format("{}.{}", worker->pid(), run.dumps.size() + 1);
  };
  while (std::filesystem::exists(next_dump())) {
    run.dumps.push_back(read_file(next_dump()));
  }
  return run;
}

int Launcher::run_under(std::vector<std::string> profiler, const CaseSpec& spec) const {
  Command command = command_for({false, spec.threads});
  // The profiler stays in the user's folder, where its files belong.
  profiler.insert(profiler.end(), {"env", "-C", command.folder, target_.executable});
  command.arguments = std::move(profiler);
  command.folder.clear();
  command.environment[protocol::kProfileVariable] = spec.name;
  return run_in_foreground(command);
}

}  // namespace driftgate::runner
