#include "runner/expectations.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/error.h"
#include "runner/host.h"

namespace driftgate::runner {
namespace {

constexpr std::string_view kAllCounters = "counter.*";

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
    if (size != usual && !test.spec.name.contains("/" + pool + "=")) {
      toolchain[pool] = std::to_string(size);
    }
  };
  note("threads", test.spec.threads, 1);
  note("interop_threads", test.spec.interop_threads, 0);
  return toolchain;
}

Expectations::Expectations(const Settings& settings, Selecting selecting)
    : settings_(&settings),
      selecting_(selecting),
      folder_(settings.baselines),
      project_(baseline::read_project_file(settings.baselines)),
      machines_(folder_.machines()) {}

bool Expectations::knows(const std::string& machine) const {
  return std::ranges::binary_search(machines_, machine);
}

bool Expectations::is_first_of_its_class(const gate::Expectation& expected) const {
  return expected.metric->gated() && !knows(expected.machine);
}

baseline::MetricChoice Expectations::choice_of(const CaseSpec& spec) const {
  const bool replaced = selecting_ == Selecting::Replaces && !settings_->metrics.names().empty();
  return replaced ? baseline::MetricChoice() : baseline::MetricChoice(spec, project_);
}

bool Expectations::asks_for_all_counters(const CaseSpec& spec) const {
  return std::ranges::contains(choice_of(spec).names(), kAllCounters) &&
         settings_->metrics.selects(kAllCounters);
}

void Expectations::check_choice_is_gated(const protocol::Description& test) const {
  const baseline::MetricChoice choice = choice_of(test.spec);
  if (std::ranges::none_of(applicable_metrics(test), [&](const Metric* metric) {
        return metric->gated() && choice.includes(metric->name);
      })) {
    throw Error(fmt::format("{}, which leaves this {} test no gated metric; choose one that it has",
                            choice.text(), test.spec.device));
  }
}

Platform Expectations::platform_of(const protocol::Description& test) const {
  return {this_host(), test.config, test.flavour, settings_->profile, test.gpu_model};
}

std::string Expectations::count_class(const protocol::Description& test) const {
  return machine_class(platform_of(test), Metric{});
}

std::vector<const Metric*> Expectations::applicable_metrics(
    const protocol::Description& test) const {
  std::set<std::string> others(test.counters.begin(), test.counters.end());
  try {
    gate::validate({test.spec.thresholds, test.spec.stale_limits});
    for (const std::string& name : named_by(test.spec)) {
      others.insert(metric_named(name).name);
    }
  } catch (const Error& error) {
    throw Error(test.spec.location + ": " + error.what());
  }
  others.insert_range(choice_of(test.spec).names());
  others.insert_range(settings_->metrics.names());
  others.insert_range(settings_->required);

  std::vector<const Metric*> metrics;
  for (const Metric& metric : standard_metrics()) {
    metrics.push_back(&metric);
    others.erase(metric.name);
  }
  for (const std::string& name : others) {
    if (name.contains('.') && !name.ends_with('*')) {  // No device, no family.
      metrics.push_back(&metric_named(name));
    }
  }
  std::erase_if(metrics, [&](const Metric* metric) { return !applies(*metric, test); });
  return metrics;
}

std::vector<gate::Expectation> Expectations::expect(const protocol::Description& test,
                                                    bool chosen) const {
  const baseline::MetricChoice choice = choice_of(test.spec);
  const Platform platform = platform_of(test);
  const bool cpu_is_timed = std::ranges::any_of(
      machines_, [&](const std::string& name) { return is_timed_on_cpu_of(platform, name); });
  std::vector<gate::Expectation> all;
  for (const Metric* metric : applicable_metrics(test)) {
    if (!settings_->metrics.selects(metric->name) || choice.includes(metric->name) != chosen) {
      continue;
    }
    gate::Expectation& expected = all.emplace_back();
    expected.metric = metric;
    expected.machine = machine_class(platform, *metric);
    expected.limits = gate::limits_for(*metric, test.spec, project_);
    expected.required = chosen && settings_->required.contains(metric->name);
    if (const auto value = test.spec.expected.find(metric->name);
        value != test.spec.expected.end()) {
      expected.value = value->second;
    }
    expected.lenient = metric->needs_cpu_model && !cpu_is_timed && !expected.required;
    expected.only_if_exact = metric->name == "instructions" && test.spec.on_gpu();
    expected.named = std::ranges::contains(settings_->metrics.names(), metric->name) ||
                     std::ranges::contains(choice.names(), metric->name) ||
                     std::ranges::contains(test.spec.extra_metrics, metric->name);
  }
  return all;
}

std::vector<gate::Expectation> Expectations::outline(const protocol::Description& test) const {
  // The setup may yet load a library with counters.
  if (!choice_of(test.spec).includes(kAllCounters)) {
    check_choice_is_gated(test);
  }
  return expect(test, true);
}

std::vector<gate::Expectation> Expectations::load(protocol::Description test) const {
  return with_baselines(std::move(test), true);
}

std::vector<gate::Expectation> Expectations::load_unchosen(protocol::Description test) const {
  return choice_of(test.spec).names().empty() ? std::vector<gate::Expectation>()
                                              : with_baselines(std::move(test), false);
}

std::vector<gate::Expectation> Expectations::with_baselines(protocol::Description test,
                                                            bool chosen) const {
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
  std::vector<gate::Expectation> all = chosen ? outline(test) : expect(test, false);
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
