#include "worker/cuda/activity.h"

#include <cupti_callbacks.h>

#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <string_view>
#include <tuple>
#include <utility>

#include "worker/cuda/check.h"
#include "worker/cuda/cupti_check.h"

namespace driftgate::worker {
namespace {

constexpr std::size_t kBufferBytes = std::size_t{4} << 20U;

/// Judged by the API call, and not by CUPTI's synchronisation records: those also stand for mere
/// queries, and before CUDA 13.0 Update 1 leave cudaDeviceSynchronize out.
bool waits_for_device(CUpti_CallbackDomain domain, CUpti_CallbackId call) {
  const char* found = nullptr;
  cuptiGetCallbackName(domain, call, &found);
  std::string_view name = found == nullptr ? "" : found;
  name = name.substr(0, name.find('_'));  // "cudaMemcpy_ptds_v7000"
  const bool copies = name.starts_with("cudaMemcpy") || name.starts_with("cuMemcpy");
  return name.ends_with("Synchronize") || (copies && !name.ends_with("Async")) ||
         name == "cudaFree" || name == "cuMemFree";
}

/// In nanoseconds. A timestamp that CUPTI had no room to collect is 0.
double duration(std::uint64_t start, std::uint64_t end) {
  return start != 0 && end > start ? static_cast<double>(end - start) : 0;
}

/// CUPTI delivers buffers on threads of its own.
struct Session {
  std::mutex mutex;
  ActivityReader reader;
  std::size_t dropped = 0;
};

Session& session() {
  static auto* const one = new Session;  // Never destroyed: CUPTI flushes during the exit.
  return *one;
}

void CUPTIAPI provide(std::uint8_t** buffer, std::size_t* size, std::size_t* most_records) {
  *buffer = static_cast<std::uint8_t*>(std::calloc(kBufferBytes, 1));
  *size = *buffer == nullptr ? 0 : kBufferBytes;
  *most_records = 0;
}

void CUPTIAPI consume(CUcontext context, std::uint32_t stream, std::uint8_t* buffer,
                      std::size_t /*size*/, std::size_t valid_bytes) {
  const std::scoped_lock lock(session().mutex);
  CUpti_Activity* record = nullptr;
  while (cuptiActivityGetNextRecord(buffer, valid_bytes, &record) == CUPTI_SUCCESS) {
    session().reader.read(*record);
  }
  std::size_t dropped = 0;
  cuptiActivityGetNumDroppedRecords(context, stream, &dropped);
  session().dropped += dropped;
  std::free(buffer);
}

void start_tracing() {
  refuse_unless(cuptiActivityRegisterCallbacks(provide, consume), "cuptiActivityRegisterCallbacks");
  for (const CUpti_ActivityKind kind :
       {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMSET,
        CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMCPY2, CUPTI_ACTIVITY_KIND_RUNTIME,
        CUPTI_ACTIVITY_KIND_DRIVER}) {
    refuse_unless(cuptiActivityEnable(kind), "cuptiActivityEnable");
  }
}

/// All that has happened since the last call, with this function's own wait.
Activity drain() {
  check_cuda(cudaDeviceSynchronize(), "cudaDeviceSynchronize");
  // Forced, or a buffer with any thread's unfinished call in it would be held back.
  check_cupti(cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED), "cuptiActivityFlushAll");
  const std::scoped_lock lock(session().mutex);
  if (session().dropped != 0) {
    throw std::runtime_error("CUPTI dropped activity records, so the counts would be too low");
  }
  return std::exchange(session().reader, {}).finish();
}

}  // namespace

void ActivityReader::read(const CUpti_Activity& record) {
  // Later versions of these records only add fields at the end.
  if (record.kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
    const auto& kernel = reinterpret_cast<const CUpti_ActivityKernel10&>(record);
    const std::uint64_t start = kernel.start;
    launches_.emplace(start, Launch{kernel.name == nullptr ? "(unnamed)" : kernel.name,
                                    duration(start, kernel.end),
                                    {kernel.gridX, kernel.gridY, kernel.gridZ},
                                    {kernel.blockX, kernel.blockY, kernel.blockZ},
                                    kernel.registersPerThread});
  } else if (record.kind == CUPTI_ACTIVITY_KIND_MEMSET) {
    // libtorch zeroes a tensor this way, and a memset can escape a capture as a kernel can.
    const auto& fill = reinterpret_cast<const CUpti_ActivityMemset4&>(record);
    const std::uint64_t start = fill.start;
    launches_.emplace(start, Launch{"memset", duration(start, fill.end)});
  } else if (record.kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
    copied_bytes_ += reinterpret_cast<const CUpti_ActivityMemcpy6&>(record).bytes;
  } else if (record.kind == CUPTI_ACTIVITY_KIND_MEMCPY2) {
    copied_bytes_ += reinterpret_cast<const CUpti_ActivityMemcpyPtoP4&>(record).bytes;
  } else if (record.kind == CUPTI_ACTIVITY_KIND_RUNTIME ||
             record.kind == CUPTI_ACTIVITY_KIND_DRIVER) {
    const auto& call = reinterpret_cast<const CUpti_ActivityAPI&>(record);
    if (waits_for_device(record.kind == CUPTI_ACTIVITY_KIND_RUNTIME ? CUPTI_CB_DOMAIN_RUNTIME_API
                                                                    : CUPTI_CB_DOMAIN_DRIVER_API,
                         call.cbid)) {
      waits_.push_back({call.threadId, call.start, call.end});
    }
  }
}

Activity ActivityReader::finish() const {
  Activity activity;
  activity.copied_bytes = copied_bytes_;
  for (const auto& [start, launch] : launches_) {
    activity.launches.push_back(launch);
  }
  // A runtime call, and the driver call inside it, are one wait.
  std::vector<Wait> waits = waits_;
  std::ranges::sort(waits, {}, [](const Wait& w) { return std::tuple(w.thread, w.start, ~w.end); });
  const Wait* outer = nullptr;
  for (const Wait& wait : waits) {
    if (outer == nullptr || outer->thread != wait.thread || wait.end > outer->end) {
      outer = &wait;
      ++activity.syncs;
    }
  }
  return activity;
}

Activity trace_activity(const Work& work) {
  static const std::uint64_t own_syncs = [] {
    start_tracing();
    drain();
    return drain().syncs;
  }();
  drain();
  work();
  Activity activity = drain();
  if (own_syncs == 0 || activity.syncs < own_syncs) {
    throw GpuRefused("CUPTI delivers no activity records; is another profiler attached?");
  }
  activity.syncs -= own_syncs;
  return activity;
}

}  // namespace driftgate::worker
