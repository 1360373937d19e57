#pragma once

#include <memory>

#include "runner/manifest.h"
#include "runner/settings.h"
#include "runner/turns.h"
#include "runner/worker_process.h"

namespace driftgate::runner {

/// What a test loads when it runs.
struct Survey {
  std::vector<std::filesystem::path> libraries;  ///< In the order of loading.
  std::set<std::filesystem::path> inputs;        ///< The files that it only reads.
  std::set<std::filesystem::path> scratch;       ///< Those that it writes and reads.
};

struct CallgrindRun {
  protocol::PassResult result;
  std::vector<std::string> dumps;  ///< Their text, in order.
};

/// Starts one executable's workers, each in the environment that its pass needs.
class Launcher {
 public:
  Launcher(Target target, const Settings& settings)
      : target_(std::move(target)), settings_(&settings) {}

  std::vector<CaseSpec> list();

  /// The worker that answers is kept for the next pass, if that is of the `likely` kind.
  protocol::Description describe(const std::string& case_name, protocol::PassKind likely);

  /// The same for a timing that cannot be skipped. Throws for a build that measures nothing.
  protocol::Description describe_measurable(const std::string& case_name);

  /// Runs a pass in a process that has run none.
  protocol::PassResult run(const CaseSpec& spec, protocol::RunPass pass);

  /// The same in a process that is held up, to see what depends on elapsed time.
  protocol::PassResult run_held_up(const CaseSpec& spec, protocol::RunPass pass);

  /// The same in turns with another build.
  PairResult run_paired(const CaseSpec& spec, protocol::RunPass pass, Launcher& other,
                        protocol::RunPass other_pass);

  /// Runs the setup and one call, unmeasured.
  Survey survey(const CaseSpec& spec);

  /// Runs a count pass under Callgrind. Throws if that fails.
  CallgrindRun run_under_callgrind(const CaseSpec& spec, protocol::RunPass pass);

  /// Runs the body for a while under `profiler`, the start of a command. Returns its wait status.
  int run_under(std::vector<std::string> profiler, const CaseSpec& spec) const;

  /// The end of what the last worker printed.
  const std::string& output() const { return output_; }
  const Target& target() const { return target_; }
  const Settings& settings() const { return *settings_; }

 private:
  struct Setup {
    bool counting;
    int threads;
    bool sleepy = false;  ///< Idle OpenMP threads do not spin.
    bool operator==(const Setup&) const = default;
  };

  Command command_for(Setup setup) const;
  std::unique_ptr<WorkerProcess> start(Setup setup);
  std::unique_ptr<WorkerProcess> spare_or_new(Setup setup);
  double timeout_for(const CaseSpec& spec) const;

  Target target_;
  const Settings* settings_;
  std::string output_;
  std::unique_ptr<WorkerProcess> spare_;
  Setup spare_setup_{};
};

}  // namespace driftgate::runner
