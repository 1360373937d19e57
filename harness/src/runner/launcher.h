#pragma once

#include <map>
#include <memory>

#include "core/file.h"
#include "runner/manifest.h"
#include "runner/settings.h"
#include "runner/worker_process.h"

namespace driftgate::runner {

/// A pass under Callgrind, and the text of its dumps in order.
struct Profiled {
  protocol::PassResult result;
  std::vector<std::string> dumps;
};

/// Starts one executable's workers, each in the environment that its pass needs.
class Launcher {
 public:
  Launcher(Target target, const Settings& settings)
      : target_(std::move(target)), settings_(&settings) {}

  std::vector<CaseSpec> list();

  /// The worker that answers is kept for the next pass, if that is of the `likely` kind.
  protocol::Description describe(const std::string& case_name, protocol::PassKind likely);

  /// Runs a pass in a process that has run none.
  protocol::PassResult run(const CaseSpec& spec, protocol::RunPass pass);

  /// Runs a count pass under Callgrind. Valgrind starts once, and forks for each pass.
  Profiled run_profiled(const CaseSpec& spec, protocol::RunPass pass);

  /// The end of what the last worker printed.
  const std::string& output() const { return output_; }

 private:
  struct Setup {
    bool counting;
    int threads;

    auto operator<=>(const Setup&) const = default;
  };

  std::unique_ptr<WorkerProcess> start(Setup setup, std::vector<std::string> arguments = {});
  std::unique_ptr<WorkerProcess> start_valgrind(int threads);
  double timeout_for(const CaseSpec& spec) const;

  Target target_;
  const Settings* settings_;
  std::string output_;
  std::unique_ptr<TemporaryFolder> dump_folder_;
  std::unique_ptr<WorkerProcess> spare_;
  Setup spare_setup_{};
  std::map<int, std::unique_ptr<WorkerProcess>> valgrinds_;  ///< By thread count.
};

}  // namespace driftgate::runner
