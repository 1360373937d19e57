#include "runner/expectations.h"

#include <algorithm>

#include "baseline/project_file.h"
#include "core/error.h"
#include "runner/host.h"

namespace driftgate::runner {

Expectations::Expectations(const Settings& settings)
    : settings_(&settings),
      folder_(settings.baselines),
      limits_(baseline::read_project_file(settings.baselines)),
      machines_(folder_.machines()) {}

bool Expectations::knows(const std::string& machine) const {
  return std::ranges::binary_search(machines_, machine);
}

std::vector<gate::Expectation> Expectations::outline(const protocol::Description& test) const {
  try {
    gate::validate({test.spec.thresholds, test.spec.stale_limits});
  } catch (const Error& error) {
    throw Error(test.spec.location + ": " + error.what());
  }
  const Platform platform{this_host(), test.config, test.flavour, settings_->profile,
                          test.gpu_model};
  const bool cpu_is_timed = std::ranges::any_of(
      machines_, [&](const std::string& name) { return is_timed_on_cpu_of(platform, name); });
  std::vector<gate::Expectation> all;
  for (const Metric* metric : settings_->metrics) {
    if (metric->applies(test.spec.on_gpu())) {
      gate::Expectation& expected = all.emplace_back();
      expected.metric = metric;
      expected.machine = machine_class(platform, *metric);
      expected.limits = gate::limits_for(*metric, test.spec, limits_);
      expected.required = settings_->required.contains(metric->name);
      expected.gated = metric->hardware != Hardware::Cpu || cpu_is_timed || expected.required;
    }
  }
  return all;
}

void Expectations::load(const std::string& case_name,
                        std::vector<gate::Expectation>& outline) const {
  std::map<std::string, std::optional<baseline::Baseline>> files;
  for (gate::Expectation& expected : outline) {
    const auto [entry, fresh] = files.try_emplace(expected.machine);
    auto& file = entry->second;
    if (fresh) {
      file = folder_.load(expected.machine, case_name);
    }
    if (const std::string name(expected.metric->name); file && file->metrics.contains(name)) {
      expected.baseline = file->metrics.at(name);
      expected.baseline_toolchain = file->toolchain;
    }
  }
}

}  // namespace driftgate::runner
