#include "worker/execute.h"

#include <alloca.h>
#include <unistd.h>

#include <cstdlib>
#include <optional>
#include <random>

#include "core/error.h"
#include "worker/case_run.h"
#include "worker/count/code_map.h"
#include "worker/count/count_pass.h"
#include "worker/cpu_caches.h"
#include "worker/description.h"
#include "worker/inspection.h"
#include "worker/progress.h"
#include "worker/ranges.h"
#include "worker/time_pass.h"

namespace driftgate::worker {
namespace {

using protocol::PassKind;

constexpr std::uintptr_t kPage = 4096;
constexpr double kProfileNs = 1e9;

/// Calls `work` with the stack pointer at a fixed distance from `offset` within its page.
[[gnu::noinline]] void on_stack_at(std::uintptr_t offset, const std::function<void()>& work) {
  const auto here = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  void* padding = alloca(((here - offset) % kPage) + 16);
  keep(padding);
  work();
  keep(padding);
}

/// Runs the body for a second; on a GPU at most ten times, with its ranges, inside the stretch that
/// profilers capture.
void run_for_profiler(const Subject& subject) {
  const Work calls = [&] {
    const double end = steady_nanoseconds() + kProfileNs;
    for (int call = 0; steady_nanoseconds() < end && (subject.gpu == nullptr || call < 10);
         ++call) {
      subject.call();
    }
  };
  for (int i = 0; i < 3; ++i) {
    subject.call();
  }
  if (subject.gpu == nullptr) {
    calls();
  } else {
    subject.gpu->profile([&] { announce_ranges(subject.gpu, calls); });
  }
}

protocol::PassResult run_pass(const Subject& subject, const protocol::RunPass& request) {
  protocol::PassResult result;
  switch (request.kind) {
    case PassKind::Time:
      return time_pass(subject, request, steady_nanoseconds);
    case PassKind::Count:
      result.readings = count_pass(subject, request);
      break;
    case PassKind::Profile:
      run_for_profiler(subject);
      break;
    case PassKind::Operators:
      result.details.operators = time_operators(subject, request.schedule);
      break;
    case PassKind::Memory:
      result.details.memory = tensor_memory(subject);
      break;
    case PassKind::Threads:
      result.details.threads_used = threads_used(subject);
      break;
    case PassKind::Once:
      subject.call();
      break;
  }
  return result;
}

/// The judge divides the readings, some of which it has yet to complete.
protocol::PassResult for_one_sample(protocol::PassResult result, std::size_t samples) {
  const auto divide = [&](auto&... figures) { ((figures /= static_cast<double>(samples)), ...); };
  for (protocol::Reading& reading : result.readings) {
    reading.samples = samples;
  }
  for (KernelUse& kernel : result.details.kernels) {
    divide(kernel.launches, kernel.nanoseconds);
  }
  for (RangeUse& range : result.details.ranges) {
    divide(range.count, range.total);
  }
  for (OperatorUse& use : result.details.operators) {
    divide(use.calls, use.own, use.total);
  }
  std::ranges::for_each(result.details.iterations, divide);
  return result;
}

Work cache_flush(const CaseSpec& spec, PassKind kind, Gpu* gpu) {
  if (spec.cache == "cold" && gpu != nullptr) {
    return [gpu] { gpu->flush_cache(); };
  }
  return spec.cache == "cold" && kind != PassKind::Count ? cpu_cache_flush() : Work{};
}

protocol::PassResult run_case(const Case& test, const protocol::RunPass& request,
                              const Build& build, Channel& channel, Stages& stages) {
  if (!test.spec.on_gpu()) {
    // Where it finds a GPU, libtorch starts the driver and does more work, even for CPU tensors.
    ::setenv("CUDA_VISIBLE_DEVICES", "", 1);
  }
  std::optional<Framework> framework;
  if (build.framework != nullptr) {
    framework = build.framework();
    framework->prepare(test.spec.threads, test.spec.interop_threads);
  }
  const std::unique_ptr<Gpu> gpu = test.spec.on_gpu() ? open_gpu(build) : nullptr;
  if (gpu) {
    gpu->stream();
  }
  const std::size_t bytes_before = request.kind == PassKind::Time ? private_bytes() : 0;
  Subject subject{.body = {},
                  .empty = {},
                  .flush = cache_flush(test.spec, request.kind, gpu.get()),
                  .gpu = gpu.get(),
                  .framework = framework ? &*framework : nullptr,
                  .alive = [&] { stages.alive(); },
                  .abandon =
                      [&](const protocol::Reading& reading) {
                        channel.send(protocol::encode(
                            for_one_sample({{reading}, {}, {}, {}}, subject.samples)));
                        ::_exit(0);
                      }};

  if (request.kind != PassKind::Count) {
    subject.between_samples = subject.alive;  // What depends on the clock cannot be counted.
  }
  if (request.kind == PassKind::Memory && framework) {
    framework->memory([] {});
  }
  if (request.takes_turns) {
    subject.next_turn = [&](protocol::Phase phase, bool enough) {
      return await_turn(channel, phase, enough);
    };
  }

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
    prepare_for_counting(request);
  }

  protocol::PassResult result;
  detail::CaseRun run(test, subject, [&] {
    subject.is_large = request.kind == PassKind::Time &&
                       private_bytes() > bytes_before + (largest_cache_bytes() / 2);
    subject.finish();
    stages.enter(Stages::Body);
    result = for_one_sample(run_pass(subject, request), subject.samples);
    stages.enter(Stages::Teardown);
  });
  on_stack_at(stack_offset, [&] {
    auto work = run.execute();
    result.work = std::move(work);
  });
  result.libraries = CodeMap().libraries();
  return result;
}

}  // namespace

protocol::Reply execute(const Case& test, const protocol::RunPass& request, const Build& build,
                        Channel& channel) {
  Stages stages(channel);
  stages.enter(Stages::Setup);
  try {
    return run_case(test, request, build, channel, stages);
  } catch (const Error& error) {
    return protocol::Failure{error.what()};
  } catch (const std::exception& error) {
    return protocol::Failure{"the " + stages.name() + " threw: " + error.what()};
  } catch (...) {
    return protocol::Failure{"the " + stages.name() + " threw something that is no std::exception"};
  }
}

}  // namespace driftgate::worker
