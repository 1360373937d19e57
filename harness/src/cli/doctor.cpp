#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <functional>

#include "cli/measuring_commands.h"
#include "cli/project.h"
#include "db/store.h"
#include "report/format.h"
#include "report/records.h"
#include "runner/catalogue.h"
#include "runner/collector.h"
#include "runner/expectations.h"
#include "runner/host.h"
#include "runner/noise.h"

namespace driftgate::cli {

namespace fs = std::filesystem;

namespace {

/// Something that this machine lacks and that driftgate can do without.
class Absent : public Error {
 public:
  using Error::Error;
};

class Checkup {
 public:
  /// `probe` returns what it found, or throws with the cause.
  void check(std::string name, const std::function<std::string()>& probe) {
    try {
      records_.rows.push_back({name, "ok", probe()});
    } catch (const Absent& absent) {
      records_.rows.push_back({std::move(name), "absent", absent.what()});
    } catch (const std::exception& error) {
      records_.rows.push_back({std::move(name), "problem", error.what()});
      healthy_ = false;
    }
  }

  void warn(std::string name, std::string remedy) {
    records_.rows.push_back({std::move(name), "noisy", std::move(remedy)});
  }

  const report::Records& records() const { return records_; }
  bool healthy() const { return healthy_; }

 private:
  report::Records records_{{"check", "state", "detail"}};
  bool healthy_ = true;
};

/// Really measures, in one process, as a test would.
Measurement try_metric(runner::Launcher& launcher, const std::string& case_name, const char* name) {
  const CaseSpec spec = launcher.describe(case_name, protocol::PassKind::Time).spec;
  if (!spec.unmeasurable.empty()) {
    throw Absent("nothing is measured in " + spec.unmeasurable);
  }
  runner::EvidenceBook book;
  (metric_named(name).in_timing_process ? runner::time_collector(launcher, spec, book, {})
                                        : runner::count_collector(launcher, spec, book))
      ->sample({name});
  const gate::Evidence& evidence = book[name];
  if (!evidence.unavailable.empty()) {
    throw Absent(evidence.unavailable);
  }
  if (!evidence.measurement) {
    throw Error(evidence.failure + evidence.disturbed);
  }
  return *evidence.measurement;
}

void check_metrics(Checkup& checkup, const runner::Settings& settings) {
  runner::Launcher launcher({"driftgate_selftest", private_file("driftgate_selftest"), {}, {}},
                            settings);
  checkup.check("time", [&] {
    return "a test loop takes " + report::quantity(try_metric(launcher, "loop", "time"));
  });
  checkup.check("instructions", [&] {
    const Measurement count = try_metric(launcher, "loop", "instructions");
    return fmt::format("a test loop executes {}, counted by {}", report::quantity(count),
                       count.method);
  });
  checkup.check("allocations", [&] {
    if (try_metric(launcher, "loop", "allocations").value() != 1) {
      throw Error("the shim miscounts a body that allocates once");
    }
    return "the shim loads and counts";
  });
  checkup.check("hardware counters", [&] {
    return "cycles of a test loop: " + report::quantity(try_metric(launcher, "loop", "hw.cycles"));
  });
}

/// On the first CUDA case of an executable, if there is one and a GPU for it.
void check_gpu_metrics(Checkup& checkup, const runner::Listed& listed,
                       const runner::Settings& settings, runner::MachineLock& lock) {
  const auto spec = std::ranges::find_if(
      listed.cases, [](const CaseSpec& one) { return one.on_gpu() && one.problem.empty(); });
  if (spec == listed.cases.end()) {
    return;
  }
  runner::Launcher launcher(*listed.target, settings);
  const std::string id = launcher.describe(spec->name, protocol::PassKind::Time).gpu_id;
  if (id.empty()) {
    return;
  }
  const Descriptor gpu = lock.take_gpu(id);
  lock.hold(runner::MachineLock::Mode::Shared);
  for (const char* metric : {"gpu.time", "gpu.kernels", "gpu.instructions"}) {
    checkup.check(metric, [&] {
      return spec->name + ": " + report::quantity(try_metric(launcher, spec->name, metric));
    });
  }
}

std::string describe_gpus() {
  const fs::path driver = "/proc/driver/nvidia/gpus";
  if (!fs::exists(driver) && !fs::exists("/dev/nvidiactl") && !fs::exists("/dev/dxg")) {
    throw Absent("no NVIDIA driver is loaded, so CUDA cases are skipped");
  }
  return "an NVIDIA driver is loaded; add --build to see which GPU the cases get";
}

std::string describe_target(const runner::Listed& listed, const runner::Settings& settings) {
  if (!listed.failure.empty()) {
    throw Error(listed.failure);
  }
  runner::Launcher launcher(*listed.target, settings);
  const runner::Expectations expectations(settings);
  std::string out = report::counted(listed.cases.size(), "test");
  for (const bool on_gpu : {false, true}) {
    const auto spec = std::ranges::find(listed.cases, on_gpu, &CaseSpec::on_gpu);
    if (spec == listed.cases.end()) {
      continue;
    }
    const auto test = launcher.describe_measurable(spec->name);
    if (!test.device_absent.empty()) {
      return out + "; CUDA cases are skipped: " + test.device_absent;
    }
    std::set<std::string> machines;
    for (const gate::Expectation& expected : expectations.outline(test)) {
      if (expected.metric->gated() && machines.insert(expected.machine).second) {
        out += fmt::format("; {} has {}baselines", expected.machine,
                           expectations.knows(expected.machine) ? "" : "no ");
      }
    }
  }
  return out;
}

std::string describe_history(const fs::path& file) {
  if (!fs::exists(file)) {
    return file.string() + " will be created by the first run";
  }
  const auto store = db::Store::open_existing(file);
  const auto runs = db::Statement(store.connection(), "SELECT count(*) FROM runs").run();
  if (::access(file.c_str(), W_OK) != 0) {
    throw system_failure("cannot write " + file.string());
  }
  return fmt::format("{} holds {}", file.string(),
                     report::counted(static_cast<std::size_t>(runs), "run"));
}

}  // namespace

int doctor(const CommonOptions& common) {
  const Project project =
      find_build(common) ? open_project(common) : open_project_or_folder(common);
  const runner::Settings& settings = project.settings;
  runner::MachineLock lock(settings.lock_folder);
  lock.hold(runner::MachineLock::Mode::Shared);

  Checkup checkup;
  checkup.check("machine", [] {
    const Host& host = runner::this_host();
    return fmt::format("{}, {}, {}; counts are pinned to the instruction set '{}'",
                       host.architecture, host.cpu_model,
                       report::counted(static_cast<std::size_t>(runner::available_cores()), "core"),
                       host.instruction_set);
  });
  for (auto& [name, remedy] : runner::noise_sources("/", runner::available_cores())) {
    checkup.warn(std::move(name), std::move(remedy));
  }
  check_metrics(checkup, settings);
  checkup.check("gpu", describe_gpus);
  for (const runner::Listed& listed : runner::list_cases(project.manifest, settings, lock)) {
    checkup.check(listed.target->name, [&] { return describe_target(listed, settings); });
    if (checkup.records().rows.back()[1] == "ok") {
      check_gpu_metrics(checkup, listed, settings, lock);
    }
  }
  checkup.check("history", [&] { return describe_history(settings.database); });
  fmt::print("{}", common.json ? checkup.records().json() : checkup.records().text());
  return checkup.healthy() ? 0 : kFailedStatus;
}

}  // namespace driftgate::cli
