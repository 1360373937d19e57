#include "runner/expectations.h"

#include <algorithm>

#include "core/error.h"
#include "runner/host.h"

namespace driftgate::runner {
namespace {

bool applies(const Metric& metric, const protocol::Description& test) {
  if (metric.applies == Applies::Always) {
    return true;
  }
  return test.spec.on_gpu() == (metric.applies != Applies::OnCpu) &&
         (metric.applies != Applies::OnGpuWithTorch || test.flavour != "notorch");
}

/// The metrics that the case's options name.
std::vector<std::string> named_by(const CaseSpec& spec) {
  std::vector<std::string> names = spec.extra_metrics;
  for (const auto& [metric, value] : spec.expected) {
    names.push_back(metric);
  }
  for (const LimitTexts* limits : {&spec.thresholds, &spec.stale_limits}) {
    for (const auto& [metric, limit] : *limits) {
      names.push_back(metric);
    }
  }
  std::erase(names, "*");
  return names;
}

}  // namespace

Toolchain toolchain_of(const protocol::Description& test) {
  Toolchain toolchain = test.toolchain;
  const auto note = [&](const std::string& pool, int size, int usual) {
    if (size != usual && test.spec.name.find("/" + pool + "=") == std::string::npos) {
      toolchain[pool] = std::to_string(size);
    }
  };
  note("threads", test.spec.threads, 1);
  note("interop_threads", test.spec.interop_threads, 0);
  return toolchain;
}

Expectations::Expectations(const Settings& settings)
    : settings_(&settings),
      folder_(settings.baselines),
      project_(baseline::read_project_file(settings.baselines)),
      machines_(folder_.machines()) {}

bool Expectations::knows(const std::string& machine) const {
  return std::ranges::binary_search(machines_, machine);
}

Platform Expectations::platform_of(const protocol::Description& test) const {
  return {this_host(), test.config, test.flavour, settings_->profile, test.gpu_model};
}

std::string Expectations::count_class(const protocol::Description& test) const {
  return machine_class(platform_of(test), Metric{});
}

std::vector<const Metric*> Expectations::metrics_of(const protocol::Description& test) const {
  std::set<std::string> others(test.counters.begin(), test.counters.end());
  try {
    gate::validate({test.spec.thresholds, test.spec.stale_limits});
    for (const std::string& name : named_by(test.spec)) {
      others.insert(metric_named(name).name);
    }
  } catch (const Error& error) {
    throw Error(test.spec.location + ": " + error.what());
  }
  others.insert(settings_->metrics.names().begin(), settings_->metrics.names().end());
  others.insert(settings_->required.begin(), settings_->required.end());

  std::vector<const Metric*> metrics;
  for (const Metric& metric : standard_metrics()) {
    metrics.push_back(&metric);
    others.erase(metric.name);
  }
  for (const std::string& name : others) {
    if (name.find('.') != std::string::npos && !name.ends_with('*')) {  // No device, no family.
      metrics.push_back(&metric_named(name));
    }
  }
  std::erase_if(metrics, [&](const Metric* metric) {
    return !applies(*metric, test) || !settings_->metrics.selects(metric->name);
  });
  return metrics;
}

std::vector<gate::Expectation> Expectations::outline(const protocol::Description& test) const {
  const Platform platform = platform_of(test);
  const bool cpu_is_timed = std::ranges::any_of(
      machines_, [&](const std::string& name) { return is_timed_on_cpu_of(platform, name); });
  std::vector<gate::Expectation> all;
  for (const Metric* metric : metrics_of(test)) {
    gate::Expectation& expected = all.emplace_back();
    expected.metric = metric;
    expected.machine = machine_class(platform, *metric);
    expected.limits = gate::limits_for(*metric, test.spec, project_);
    expected.required = settings_->required.contains(metric->name);
    if (const auto value = test.spec.expected.find(metric->name);
        value != test.spec.expected.end()) {
      expected.value = value->second;
    }
    expected.lenient = metric->needs_cpu_model && !cpu_is_timed && !expected.required;
    expected.only_if_exact = metric->name == "instructions" && test.spec.on_gpu();
    expected.named = std::ranges::count(settings_->metrics.names(), metric->name) +
                         std::ranges::count(test.spec.extra_metrics, metric->name) !=
                     0;
  }
  return all;
}

std::vector<gate::Expectation> Expectations::load(protocol::Description test) const {
  std::map<std::string, std::optional<baseline::Baseline>> files;
  const auto file_of = [&](const std::string& machine) -> const auto& {
    if (!files.contains(machine)) {
      files[machine] = folder_.load(machine, test.spec.name);
    }
    return files[machine];
  };
  if (const auto& counts = file_of(count_class(test))) {
    for (const auto& [name, measurement] : counts->metrics) {
      if (metric_named(name).is_counter()) {
        test.counters.push_back(name);
      }
    }
  }
  std::vector<gate::Expectation> all = outline(test);
  for (gate::Expectation& expected : all) {
    if (const auto& file = file_of(expected.machine);
        file && file->metrics.contains(expected.metric->name)) {
      expected.baseline = file->metrics.at(expected.metric->name);
      expected.baseline_toolchain = file->toolchain;
    }
  }
  return all;
}

}  // namespace driftgate::runner
