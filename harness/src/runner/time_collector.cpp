#include <fmt/format.h>

#include <algorithm>
#include <random>

#include "core/file.h"
#include "runner/collector.h"
#include "runner/host.h"
#include "stats/paired.h"

namespace driftgate::runner {
namespace {

using protocol::PassResult;
using protocol::Reading;
using protocol::ReadingStatus;

const Reading* reading_of(const PassResult& result, const std::string& metric) {
  const auto found = std::ranges::find(result.readings, metric, &Reading::metric);
  return found == result.readings.end() ? nullptr : &*found;
}

bool is_uncapturable(const PassResult& result) {
  return std::ranges::count(result.readings, ReadingStatus::Uncapturable, &Reading::status) != 0;
}

class TimeCollector final : public Collector {
 public:
  TimeCollector(Launcher& launcher, CaseSpec spec, EvidenceBook& book, TimingPlan plan)
      : Collector(launcher, std::move(spec), book), plan_(plan) {
    if (plan_.partner != nullptr) {
      other_.emplace(plan_.partner->target, launcher.settings());
      if (!plan_.partner->problem.empty()) {
        stop_pairing(plan_.partner->problem);
      }
    }
  }

  void follow(const gate::Expectation& expected, bool refreshing) override {
    if (!refreshing && expected.baseline && expected.baseline->metric == "gpu.time") {
      eager_ = expected.baseline->method.starts_with("eager");
      why_eager_ = expected.baseline->remark;
      baseline_is_graph_ = !eager_;
    }
  }

  void sample(std::vector<std::string> metrics) override {
    PairResult pair = run(metrics);
    if (is_uncapturable(pair.own)) {
      // A failed capture leaves libtorch broken, so the eager timing gets a process of its own.
      eager_ = true;
      why_eager_ = "timed eagerly, with launch gaps, as no graph can hold the body: " +
                   pair.own.readings.front().note;
      book()["gpu.time"].measurement.reset();
      book()["gpu.time"].method_lost = baseline_is_graph_ ? "that was a graph" : "";
      pair = run(metrics);
    }
    if (const std::string flaw = other_ ? flaw_in(pair) : ""; !flaw.empty()) {
      stop_pairing(flaw);
      if (!pair.other.readings.empty()) {
        pair = run(metrics);
      }
    }
    explained_ = true;
    const std::map<std::string, double> ratios = ratios_of(pair);
    for (Reading& reading : pair.own.readings) {
      if (const Reading* theirs = reading_of(pair.other, reading.metric)) {
        reading.load -= theirs->own_load;
      }
      if (reading.metric == "gpu.time" && eager_ && reading.note.empty()) {
        reading.note = why_eager_;
      }
      if (const int cores = available_cores();
          reading.metric == "time" && cores < spec().all_threads()) {
        reading.method += fmt::format(", {} threads on {} cores", spec().all_threads(), cores);
      }
    }
    book().add(pair.own);
    for (const auto& [metric, ratio] : ratios) {
      book().add_ratio(metric, ratio);
    }
  }

 private:
  protocol::RunPass pass_for(std::vector<std::string> metrics) const {
    protocol::RunPass pass;
    pass.kind = protocol::PassKind::Time;
    pass.metrics = std::move(metrics);
    pass.eager = eager_;
    pass.layout_seed = std::random_device{}();
    return pass;
  }

  PairResult run(const std::vector<std::string>& metrics) {
    protocol::RunPass pass = pass_for(metrics);
    pass.explain = !explained_;
    pass.planted = plan_.planted;
    std::vector<std::string> paired = metrics;
    std::erase_if(paired, [&](const auto& metric) {
      return !other_ || !plan_.partner->metrics.contains(metric);
    });
    if (!other_ || paired.empty()) {
      return {launcher().run(spec(), pass), {}, {}};
    }
    // Two workers may not fit into a GPU's memory, so a failure counts only if it happens alone
    // too.
    std::string failure;
    try {
      PairResult pair = launcher().run_paired(spec(), pass, *other_, pass_for(paired));
      if (!is_uncapturable(pair.own)) {
        return pair;
      }
      failure = "this build cannot be captured beside it";
    } catch (const Error& error) {
      failure = std::string("this build fails beside it: ") + error.what();
    }
    return {launcher().run(spec(), pass), {}, failure};
  }

  /// Why the partner's side of `pair` says nothing about this build, or "".
  std::string flaw_in(const PairResult& pair) const {
    const Partner& partner = *plan_.partner;
    for (const std::filesystem::path library : pair.other.libraries) {
      const bool matters = is_within(library, launcher().settings().build) ||
                           partner.known_names.contains(library.filename());
      if (matters && !is_within(library, partner.home) && !partner.may_share.contains(library)) {
        return fmt::format("it loads {}, which is not its own", library.string());
      }
    }
    for (const Reading& theirs : pair.other.readings) {
      const Reading* own = reading_of(pair.own, theirs.metric);
      if (theirs.status != ReadingStatus::Measured) {
        return theirs.note;
      }
      if (own != nullptr && own->status == ReadingStatus::Measured &&
          own->method != theirs.method) {
        return fmt::format("it is measured by '{}'", theirs.method);
      }
    }
    return pair.other_failure;
  }

  static std::map<std::string, double> ratios_of(const PairResult& pair) {
    std::map<std::string, double> ratios;
    for (const Reading& theirs : pair.other.readings) {
      if (const Reading* own = reading_of(pair.own, theirs.metric);
          own != nullptr && own->status == ReadingStatus::Measured) {
        ratios[theirs.metric] = stats::paired_ratio(own->turns, theirs.turns);
      }
    }
    return ratios;
  }

  /// The times so far are dropped: taken beside another process, they do not compare with a
  /// baseline, and must not become one.
  void stop_pairing(const std::string& reason) {
    other_.reset();
    explained_ = false;
    for (const std::string& metric : plan_.partner->metrics) {
      gate::Evidence& evidence = book()[metric];
      evidence.unpaired =
          fmt::format("not paired with {}: {}", plan_.partner->pairing.with, reason);
      evidence.measurement.reset();
    }
  }

  TimingPlan plan_;
  std::optional<Launcher> other_;
  bool explained_ = false;
  bool eager_ = false;
  bool baseline_is_graph_ = false;
  std::string why_eager_;
};

}  // namespace

std::unique_ptr<Collector> time_collector(Launcher& launcher, const CaseSpec& spec,
                                          EvidenceBook& book, TimingPlan plan) {
  return std::make_unique<TimeCollector>(launcher, spec, book, plan);
}

}  // namespace driftgate::runner
