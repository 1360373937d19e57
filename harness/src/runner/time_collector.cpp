#include <fmt/format.h>

#include <algorithm>
#include <random>

#include "runner/collector.h"
#include "runner/host.h"

namespace driftgate::runner {
namespace {

using protocol::Reading;

class TimeCollector final : public Collector {
 public:
  using Collector::Collector;

  void follow(const gate::Expectation& expected, bool refreshing) override {
    if (!refreshing && expected.baseline && expected.baseline->metric == "gpu.time") {
      eager_ = expected.baseline->method.starts_with("eager");
      why_eager_ = expected.baseline->remark;
      baseline_is_graph_ = !eager_;
    }
  }

  void sample(std::vector<std::string> metrics) override {
    protocol::PassResult result = run(metrics);
    const auto refusal =
        std::ranges::find(result.readings, protocol::ReadingStatus::Uncapturable, &Reading::status);
    if (refusal != result.readings.end()) {
      // A failed capture leaves libtorch broken, so the eager timing gets a process of its own.
      eager_ = true;
      why_eager_ =
          "timed eagerly, with launch gaps, as no graph can hold the body: " + refusal->note;
      book()["gpu.time"] = {};
      book()["gpu.time"].method_lost = baseline_is_graph_ ? "that was a graph" : "";
      result = run(metrics);
    }
    explained_ = true;
    for (Reading& reading : result.readings) {
      if (reading.metric == "gpu.time" && eager_ && reading.note.empty()) {
        reading.note = why_eager_;
      }
      if (const int cores = available_cores(); reading.metric == "time" && cores < spec().threads) {
        reading.method += fmt::format(", {} threads on {} cores", spec().threads, cores);
      }
    }
    book().add(result);
  }

 private:
  protocol::PassResult run(const std::vector<std::string>& metrics) const {
    protocol::RunPass pass;
    pass.kind = protocol::PassKind::Time;
    pass.metrics = metrics;
    pass.explain = !explained_;
    pass.eager = eager_;
    pass.layout_seed = std::random_device{}();
    return launcher().run(spec(), pass);
  }

  bool explained_ = false;
  bool eager_ = false;
  bool baseline_is_graph_ = false;
  std::string why_eager_;
};

}  // namespace

std::unique_ptr<Collector> time_collector(Launcher& launcher, const CaseSpec& spec,
                                          EvidenceBook& book) {
  return std::make_unique<TimeCollector>(launcher, spec, book);
}

}  // namespace driftgate::runner
