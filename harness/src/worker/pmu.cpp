#include "worker/pmu.h"

#include <linux/perf_event.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "core/descriptor.h"
#include "core/error.h"

namespace driftgate::worker {
namespace {

using protocol::ReadingStatus;

Descriptor open_event(const PerfEvent& event) {
  perf_event_attr attributes{};
  attributes.size = sizeof attributes;
  attributes.type = event.type;
  attributes.config = event.config;
  attributes.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
  attributes.disabled = 1;
  attributes.exclude_kernel = 1;
  attributes.exclude_hv = 1;
  return Descriptor(static_cast<int>(
      ::syscall(SYS_perf_event_open, &attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC)));
}

std::string refusal(int code) {
  if (code == EACCES || code == EPERM) {
    return "perf_event_open is not allowed; set kernel.perf_event_paranoid to 2 or less, and allow "
           "the call in a container";
  }
  return system_failure("the kernel offers no such hardware counter, as on most virtual machines",
                        code)
      .what();
}

protocol::Reading reading_of(const char* metric, const Descriptor& counter, std::uint64_t calls) {
  struct {
    std::uint64_t value, enabled, running;
  } read{};
  if (::read(counter.get(), &read, sizeof read) != sizeof read || read.running == 0) {
    return unmeasured(metric, ReadingStatus::Unavailable, "another program holds the counters");
  }
  // With more events than counters, the kernel takes turns among them.
  const double share = static_cast<double>(read.running) / static_cast<double>(read.enabled);
  return measured(metric, static_cast<double>(read.value) / share / static_cast<double>(calls),
                  "perf_event");
}

}  // namespace

std::span<const PerfEvent> hardware_events() {
  static constexpr std::array kEvents{
      PerfEvent{"hw.cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},
      PerfEvent{"hw.instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS},
      PerfEvent{"hw.cache_misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES},
      PerfEvent{"hw.branch_misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES}};
  return kEvents;
}

Readings read_perf_events(const Subject& subject, const protocol::RunPass& request,
                          std::span<const PerfEvent> events, std::uint64_t calls) {
  Readings readings;
  std::vector<std::pair<const char*, Descriptor>> counters;
  for (const PerfEvent& event : events) {
    if (!wants(request, event.metric)) {
      continue;
    }
    if (Descriptor counter = open_event(event)) {
      counters.emplace_back(event.metric, std::move(counter));
    } else {
      readings.push_back(unmeasured(event.metric, ReadingStatus::Unavailable, refusal(errno)));
    }
  }
  const std::uint64_t step = subject.needs_preparing() ? 1 : calls;
  for (std::uint64_t done = 0; !counters.empty() && done < calls; done += step) {
    subject.prepare();
    ::prctl(PR_TASK_PERF_EVENTS_ENABLE);
    subject.body(step);
    ::prctl(PR_TASK_PERF_EVENTS_DISABLE);
    subject.alive();
  }
  for (const auto& [metric, counter] : counters) {
    readings.push_back(reading_of(metric, counter, calls));
  }
  return readings;
}

}  // namespace driftgate::worker
