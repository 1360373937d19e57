#pragma once

#include <cmath>
#include <functional>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "worker/backends.h"

namespace driftgate::test {

/// A device whose kernels take the time that the caller says, on a clock of its own.
class ScriptedGpu final : public worker::Gpu {
 public:
  /// What the two events round a graph add to its time, and how finely they resolve it.
  static constexpr double kEventNs = 400;
  static constexpr double kResolutionNs = 512;
  static constexpr double kLaunchGapNs = 3000;
  static constexpr double kFlushNs = 70'000;
  static constexpr double kBestHz = 2e9;

  // ---- The script
  double now = 0;
  /// The clock's speed at a moment, as a fraction of its best.
  std::function<double(double)> speed = [](double /*now*/) { return 1.0; };
  std::string counters_refused;
  std::string tracing_refused;
  std::string name = "0";
  std::vector<std::string> nvtx;

  // ---- What a body can do

  /// A kernel takes twice as long on a cold cache, and executes an instruction a nanosecond.
  void launch(const std::string& kernel, double nanoseconds) {
    if (captured_ != nullptr) {
      captured_->push_back({kernel, nanoseconds});
    } else {
      launch_on_other_stream(kernel, nanoseconds);
    }
  }

  void launch_on_other_stream(const std::string& kernel, double nanoseconds) {
    now += kLaunchGapNs;
    run({kernel, nanoseconds});
  }

  /// As `item()` does.
  void read_back(std::uint64_t bytes) {
    if (captured_ != nullptr) {
      throw std::runtime_error("operation not permitted when stream is capturing\nmore detail");
    }
    activity_.copied_bytes += bytes;
    ++activity_.syncs;
  }

  void allocate(std::int64_t bytes) {
    use_.peak_bytes += bytes;
    ++use_.allocations;
  }

  // ---- The interface
  std::string model() const override { return "NVIDIA Scripted"; }
  std::string id() const override { return name; }
  std::map<std::string, std::string> versions() const override { return {{"driver", "1"}}; }
  CUstream_st* stream() override { return nullptr; }
  void synchronize() override {}
  std::unique_ptr<worker::Mark> mark() override { return std::make_unique<Moment>(now); }
  double clock_hz() override { return kBestHz * speed(now); }
  void push_range(const char* range) override { nvtx.emplace_back(range); }
  void pop_range() override { nvtx.emplace_back("end"); }
  void profile(const worker::Work& work) override { work(); }

  void flush_cache() override {
    now += kFlushNs;
    cold_ = true;
  }

  std::unique_ptr<worker::Graph> capture(const worker::Work& work) override {
    if (captured_ != nullptr) {
      throw std::logic_error("the device was used after a capture had failed");
    }
    auto graph = std::make_unique<Recording>(*this);
    captured_ = &graph->kernels;
    work();
    captured_ = nullptr;
    return graph;
  }

  worker::Activity trace(const worker::Work& work) override {
    refuse(tracing_refused);
    activity_ = {};
    tracing_ = true;
    work();
    tracing_ = false;
    return activity_;
  }

  /// Takes two passes.
  std::vector<double> read_counters(const std::vector<std::string>& names,
                                    const worker::Work& prepare,
                                    const worker::Work& work) override {
    refuse(counters_refused);
    for (int pass = 0; pass < 2; ++pass) {
      prepare();
      instructions_ = 0;
      work();
    }
    std::vector<double> values;
    for (const std::string& counter : names) {
      if (counter.starts_with("no__")) {
        throw std::invalid_argument("the chip has no metric " + counter);
      }
      values.push_back(counter == "smsp__inst_executed.sum" ? instructions_ : 50);
    }
    return values;
  }

  worker::AllocatorUse allocator_use(const worker::Work& work) override {
    use_ = {};
    work();
    return use_;
  }

 private:
  struct Moment final : worker::Mark {
    double at;
    explicit Moment(double now) : at(now) {}
    double nanoseconds_since(const Mark& earlier) const override {
      return at - static_cast<const Moment&>(earlier).at;
    }
  };

  struct Recording final : worker::Graph {
    ScriptedGpu* gpu;
    std::vector<worker::Launch> kernels;
    explicit Recording(ScriptedGpu& device) : gpu(&device) {}
    std::size_t operations() const override { return kernels.size(); }
    double replay() override {
      const double start = gpu->now += kLaunchGapNs;
      for (const worker::Launch& kernel : kernels) {
        gpu->run(kernel);
      }
      return kResolutionNs * std::round((gpu->now + kEventNs - start) / kResolutionNs);
    }
  };

  static void refuse(const std::string& reason) {
    if (!reason.empty()) {
      throw worker::GpuRefused(reason);
    }
  }

  void run(const worker::Launch& kernel) {
    now += kernel.nanoseconds * (std::exchange(cold_, false) ? 2 : 1) / speed(now);
    instructions_ += kernel.nanoseconds;
    if (tracing_) {
      activity_.launches.push_back({kernel.kernel, kernel.nanoseconds, {8, 1, 1}, {128, 1, 1}, 32});
    }
  }

  std::vector<worker::Launch>* captured_ = nullptr;
  worker::Activity activity_;
  worker::AllocatorUse use_;
  double instructions_ = 0;
  bool tracing_ = false;
  bool cold_ = false;
};

}  // namespace driftgate::test
