#include "worker/execute.h"

#include <alloca.h>
#include <unistd.h>

#include <array>
#include <random>

#include "core/error.h"
#include "worker/case_run.h"
#include "worker/count/count_pass.h"
#include "worker/description.h"
#include "worker/time_pass.h"

namespace driftgate::worker {
namespace {

using protocol::PassKind;

constexpr std::uintptr_t kPage = 4096;
constexpr double kSignOfLifeNs = 20e6;

/// Tells the judge how far the case has come. The lines are encoded beforehand, because an
/// allocation that depended on the clock would disturb the counts.
class Stages {
 public:
  enum Stage : std::uint8_t { Setup, Body, Teardown };

  explicit Stages(const Channel& channel) : channel_(&channel) {
    for (std::size_t i = 0; i < kNames.size(); ++i) {
      lines_.at(i) = protocol::encode(protocol::Progress{kNames.at(i)});
    }
  }

  void enter(Stage stage) {
    stage_ = stage;
    last_sent_ = steady_nanoseconds();
    channel_->send(lines_.at(stage));
  }

  void alive() {
    if (steady_nanoseconds() - last_sent_ > kSignOfLifeNs) {
      enter(stage_);
    }
  }

  std::string name() const { return kNames.at(stage_); }

 private:
  static constexpr std::array kNames{"setup", "body", "teardown"};

  const Channel* channel_;
  std::array<std::string, kNames.size()> lines_;
  Stage stage_ = Setup;
  double last_sent_ = 0;
};

/// Calls `work` with the stack pointer at a fixed distance from `offset` within its page.
[[gnu::noinline]] void on_stack_at(std::uintptr_t offset, const std::function<void()>& work) {
  const auto here = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  void* padding = alloca(((here - offset) % kPage) + 16);
  keep(padding);
  work();
  keep(padding);
}

Readings run_pass(const Subject& subject, const protocol::RunPass& request) {
  if (request.kind == PassKind::Time) {
    return time_pass(subject, request, steady_nanoseconds);
  }
  if (request.kind == PassKind::Count) {
    return count_pass(subject, request);
  }
  subject.call();
  return {};
}

protocol::PassResult run_case(const Case& test, const protocol::RunPass& request,
                              const Build& build, Stages& stages) {
  // A layout that differs between timing processes turns its bias into noise that averages out.
  // Counting wants the opposite: the same heap and stack every time.
  std::uintptr_t stack_offset = 0;
  std::vector<char> heap_offset;
  if (request.kind == PassKind::Time) {
    std::minstd_rand random(request.layout_seed);
    stack_offset = random() % kPage;
    heap_offset.reserve(kPage + (random() % kPage));
    keep(heap_offset);
  } else if (request.kind == PassKind::Count) {
    start_fresh_heap();
  }

  if (build.framework != nullptr) {
    build.framework().prepare(test.spec.threads);
  }
  std::unique_ptr<Gpu> gpu;
  if (test.spec.on_gpu()) {
    gpu = open_gpu(build);
    gpu->stream();
  }

  protocol::PassResult result;
  result.pid = ::getpid();
  detail::CaseRun run(test, gpu.get(), [&](auto body, auto empty, const auto& reset) {
    stages.enter(Stages::Body);
    result.readings = run_pass({body, empty, reset, gpu.get(), [&] { stages.alive(); }}, request);
    stages.enter(Stages::Teardown);
  });
  on_stack_at(stack_offset, [&] { result.work = run.execute(); });
  return result;
}

}  // namespace

protocol::Reply execute(const Case& test, const protocol::RunPass& request, const Build& build,
                        const Channel& channel) {
  Stages stages(channel);
  stages.enter(Stages::Setup);
  try {
    return run_case(test, request, build, stages);
  } catch (const Error& error) {
    return protocol::Failure{error.what()};
  } catch (const std::exception& error) {
    return protocol::Failure{"the " + stages.name() + " threw: " + error.what()};
  } catch (...) {
    return protocol::Failure{"the " + stages.name() + " threw something that is no std::exception"};
  }
}

}  // namespace driftgate::worker
