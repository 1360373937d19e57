#include <algorithm>
#include <ranges>

#include "gate/compare.h"
#include "runner/collector.h"
#include "runner/instruction_counts.h"
#include "runner/layouts.h"

namespace driftgate::runner {
namespace {

using protocol::CountMethod;
using protocol::Reading;

constexpr const char* kInstructions = "instructions";

class CountCollector final : public Collector {
 public:
  using Collector::Collector;

  void follow(const gate::Expectation& expected, bool refreshing) override {
    const std::string& metric = expected.metric->name;
    if (!expected.baseline || !is_mean_on_host(metric) || expected.baseline->has_former_method()) {
      return;
    }
    const Measurement& baseline = *expected.baseline;
    if (baseline.method == protocol::kCallgrind) {
      callgrind_calls_ = refreshing ? 0 : baseline.calls;
    } else if (refreshing) {
      preferred_calls_ = baseline.calls;
    } else {
      calls_[metric] = baseline.calls;
      compared_.push_back(expected);
    }
  }

  void sample(std::vector<std::string> metrics) override {
    if (needs_callgrind(launcher().settings()) && std::erase(metrics, kInstructions) != 0) {
      sample_with_callgrind();
    }
    // The GPU's counters have a process of their own, in which the driver's profiler runs natively.
    const auto on_gpu = std::ranges::stable_partition(
        metrics, [](const std::string& metric) { return !metric.starts_with("gpu."); });
    if (!on_gpu.empty()) {
      book().add(
          launcher().run(spec(), pass_for({on_gpu.begin(), on_gpu.end()}, 0, CountMethod::None)));
      metrics.erase(on_gpu.begin(), on_gpu.end());
    }
    for (const auto& [calls, group] : by_calls(metrics)) {
      sample_on_host(pass_for(group, calls, host_method()));
    }
  }

 private:
  static bool is_mean_on_host(const std::string& metric) {
    return !metric.starts_with("gpu.") && metric != kFirstCall;
  }

  CountMethod host_method() const {
    return needs_callgrind(launcher().settings()) ? CountMethod::None : CountMethod::Engine;
  }

  /// Each metric is counted over as many calls as its baseline was. That is one number for all,
  /// unless some were refreshed without the others.
  std::map<int, std::vector<std::string>> by_calls(const std::vector<std::string>& metrics) const {
    const auto is_bound = [&](const std::string& metric) { return calls_.contains(metric); };
    const auto example = std::ranges::find_if(metrics, is_bound);
    const int any_known = calls_.empty() ? 0 : calls_.begin()->second;
    const int usual = example == metrics.end() ? any_known : calls_.at(*example);
    std::map<int, std::vector<std::string>> groups;
    for (const std::string& metric : metrics) {
      groups[is_bound(metric) ? calls_.at(metric) : usual].push_back(metric);
    }
    return groups;
  }

  protocol::RunPass pass_for(std::vector<std::string> metrics, int calls,
                             CountMethod method) const {
    protocol::RunPass pass;
    pass.kind = protocol::PassKind::Count;
    pass.explain = std::ranges::any_of(metrics, [&](const std::string& metric) {
      return (metric == kInstructions || metric == kFirstCall) && !book()[metric].measurement;
    });
    pass.metrics = std::move(metrics);
    pass.method = method;
    pass.calls = calls;
    pass.preferred_calls = preferred_calls_;
    return pass;
  }

  void sample_on_host(protocol::RunPass pass) {
    // Only the first process may end early. The others must count the same calls as it has.
    for (const gate::Expectation& expected : compared_) {
      const std::string& metric = expected.metric->name;
      if (expected.baseline && expected.baseline->better == Better::Lower &&
          calls_.at(metric) == pass.calls &&
          std::ranges::none_of(
              pass.metrics, [&](const auto& one) { return book()[one].measurement.has_value(); })) {
        pass.ceilings[metric] = gate::ceiling_of(*expected.baseline, expected.limits);
      }
    }
    protocol::PassResult result = launcher().run(spec(), pass);
    // Every process reports every counter.
    std::erase_if(result.readings, [&](const Reading& reading) {
      return calls_.contains(reading.metric) && calls_.at(reading.metric) != pass.calls;
    });
    for (Reading& reading : result.readings) {
      name_functions(reading);
      if (reading.calls != 0 && is_mean_on_host(reading.metric)) {
        calls_[reading.metric] = reading.calls;
      }
    }
    book().add(result);
    if (std::ranges::any_of(result.readings, &Reading::may_see_time)) {
      check_for_clock(pass.metrics, result);
    }
    check_for_layout(result.libraries);
  }

  bool is_about_to_fail(const gate::Expectation& expected) const {
    const gate::Evidence& evidence = book()[expected.metric->name];
    const MetricOutcome outcome = gate::judge(expected, evidence);
    return outcome.now && outcome.baseline && outcome.now->method == outcome.baseline->method &&
           outcome.settled &&
           (outcome.verdict == Verdict::Regressed || outcome.verdict == Verdict::Stale);
  }

  /// Before an exact count fails, it is taken again at other addresses.
  void check_for_layout(const std::vector<std::string>& libraries) {
    const auto expected =
        std::ranges::find(compared_, &metric_named(kInstructions), &gate::Expectation::metric);
    gate::Evidence& evidence = book()[kInstructions];
    if (expected != compared_.end() && !evidence.in_other_layouts && evidence.measurement &&
        evidence.measurement->method == protocol::kTranslation && evidence.measurement->exact() &&
        is_about_to_fail(*expected)) {
      evidence.in_other_layouts = counts_in_other_layouts(
          launcher(), spec(), pass_for({kInstructions}, calls_.at(kInstructions), host_method()),
          libraries, evidence.measurement->value());
    }
  }

  /// Before a count fails, one process is held up, to see whether time alone moves the count.
  void check_for_clock(const std::vector<std::string>& metrics, const protocol::PassResult& usual) {
    const auto is_suspect = [&](const gate::Expectation& expected) {
      const std::string& metric = expected.metric->name;
      return std::ranges::contains(metrics, metric) && !book()[metric].held_up &&
             is_about_to_fail(expected);
    };
    const auto suspect = std::ranges::find_if(compared_, is_suspect);
    if (suspect == compared_.end()) {
      return;
    }
    const protocol::PassResult result = launcher().run_held_up(
        spec(), pass_for(metrics, calls_.at(suspect->metric->name), host_method()));
    const auto seconds_of = [](const protocol::PassResult& pass) {
      return std::ranges::max(std::views::transform(pass.readings, &Reading::seconds));
    };
    EvidenceBook held_up;
    held_up.add(result);
    for (const std::string& metric : metrics) {
      if (const auto& count = held_up[metric].measurement; count && metric != kFirstCall) {
        book()[metric].held_up = {count->value(), seconds_of(result) / seconds_of(usual)};
      }
    }
  }

  void sample_with_callgrind() {
    gate::Evidence& evidence = book()[kInstructions];
    if (spec().on_gpu()) {
      evidence.withdrawn = "CUDA does not run under Callgrind";
      return;
    }
    try {
      const Reading reading =
          count_with_callgrind(launcher(), spec(), callgrind_calls_, !evidence.measurement);
      callgrind_calls_ = reading.calls;
      book().add(reading);
    } catch (const Error& error) {
      evidence.failure = error.what();
    }
  }

  std::map<std::string, int>
      calls_;  ///< For each metric that has a baseline to follow or a sample.
  int preferred_calls_ = 0;
  int callgrind_calls_ = 0;
  std::vector<gate::Expectation> compared_;
};

}  // namespace

std::unique_ptr<Collector> count_collector(Launcher& launcher, const CaseSpec& spec,
                                           EvidenceBook& book) {
  return std::make_unique<CountCollector>(launcher, spec, book);
}

}  // namespace driftgate::runner
