#include "worker/gpu/tracing.h"

#include <tuple>

#include "core/measurement.h"
#include "worker/gpu/replay.h"

namespace driftgate::worker {
namespace {

using protocol::Reading;
using protocol::ReadingStatus;

constexpr int kCalls = 4;

std::string shape(const std::array<int, 3>& sizes) {
  return std::to_string(sizes[0]) + "x" + std::to_string(sizes[1]) + "x" + std::to_string(sizes[2]);
}

/// Each call is observed alone, so that the reset step and the flush stay outside.
template <class Observe>
auto observe_calls(const Subject& subject, Observe observe) {
  std::vector<decltype(observe(Work{}))> all;
  subject.call();
  for (int i = 0; i < kCalls; ++i) {
    subject.prepare();
    subject.finish();
    all.push_back(observe([&] { subject.body(1); }));
    subject.alive();
  }
  return all;
}

Readings allocator_readings(const Subject& subject) {
  double peak = 0;
  double allocations = 0;
  for (const AllocatorUse& use :
       observe_calls(subject, [&](const Work& call) { return subject.gpu->allocator_use(call); })) {
    peak = std::max(peak, static_cast<double>(use.peak_bytes));
    allocations += static_cast<double>(use.allocations) / kCalls;
  }
  return {measured("gpu.peak_bytes", peak, "allocator", kCalls),
          measured("gpu.allocations", allocations, "allocator", kCalls)};
}

/// In the order of their first launch.
std::vector<KernelUse> kernel_table(const std::vector<Activity>& calls) {
  std::vector<KernelUse> table;
  std::map<std::tuple<std::string, std::array<int, 3>, std::array<int, 3>>, std::size_t> rows;
  for (const Activity& call : calls) {
    for (const Launch& launch : call.launches) {
      const auto [row, fresh] =
          rows.try_emplace({launch.kernel, launch.grid, launch.block}, table.size());
      if (fresh) {
        table.push_back(
            {launch.kernel, 0, 0, shape(launch.grid), shape(launch.block), launch.registers});
      }
      table[row->second].launches += 1.0 / kCalls;
      table[row->second].nanoseconds += launch.nanoseconds / kCalls;
    }
  }
  return table;
}

Readings activity_readings(const Subject& subject, std::vector<KernelUse>& table) {
  const auto calls =
      observe_calls(subject, [&](const Work& call) { return subject.gpu->trace(call); });
  table = kernel_table(calls);
  Reading kernels = measured("gpu.kernels", 0, "activity", kCalls);
  Reading syncs = measured("gpu.syncs", 0, "activity", kCalls);
  Reading copied = measured("gpu.copied_bytes", 0, "activity", kCalls);
  for (const Activity& call : calls) {
    syncs.value += static_cast<double>(call.syncs) / kCalls;
    copied.value += static_cast<double>(call.copied_bytes) / kCalls;
  }
  Breakdown& launches = kernels.breakdowns[kByKernel];
  for (const KernelUse& kernel : table) {
    kernels.value += kernel.launches;
    launches[kernel.name] += kernel.launches;
  }
  return {kernels, syncs, copied};
}

/// Adds those of `read`'s metrics that are wanted. Returns why they were refused, if they were.
template <class Read>
std::string gather(const protocol::RunPass& request, const std::vector<std::string>& metrics,
                   bool anyway, Read read, Readings& into) {
  const auto wanted = [&](const std::string& metric) { return wants(request, metric); };
  Readings readings;
  std::string refusal;
  try {
    readings = anyway || std::ranges::any_of(metrics, wanted) ? read() : Readings{};
  } catch (const GpuRefused& refused) {
    refusal = refused.what();
    for (const std::string& metric : metrics) {
      readings.push_back(unmeasured(metric, ReadingStatus::Unavailable, refusal));
    }
  }
  std::ranges::copy_if(readings, std::back_inserter(into), wanted, &Reading::metric);
  return refusal;
}

}  // namespace

void trace_gpu(const Subject& subject, const protocol::RunPass& request,
               protocol::PassResult& result) {
  gather(
      request, {"gpu.peak_bytes", "gpu.allocations"}, false,
      [&] { return allocator_readings(subject); }, result.readings);
  const bool explains_time = request.explain && wants(request, "gpu.time");
  const std::string refusal = gather(
      request, {"gpu.kernels", "gpu.syncs", "gpu.copied_bytes"}, explains_time,
      [&] { return activity_readings(subject, result.details.kernels); }, result.readings);

  const auto time = std::ranges::find(result.readings, "gpu.time", &Reading::metric);
  if (!explains_time || time->status != ReadingStatus::Measured) {
    return;
  }
  if (!refusal.empty()) {
    time->note = request.eager ? "" : "not checked for kernels that escape the capture: " + refusal;
    return;
  }
  for (const KernelUse& kernel : result.details.kernels) {
    time->breakdowns[kByKernel][kernel.name] += kernel.nanoseconds;
  }
  if (!request.eager) {
    check_capture_is_whole(subject);
  }
}

}  // namespace driftgate::worker
