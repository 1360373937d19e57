#include "worker/count/callgrind_counter.h"

#include "worker/count/loaded_shim.h"

// On x86-64 nothing needs Valgrind, so its header may be missing.
#if __has_include(<valgrind/callgrind.h>)
#include <valgrind/callgrind.h>
#else
#define CALLGRIND_START_INSTRUMENTATION throw Error("driftgate was built without Valgrind's header")
#define CALLGRIND_ZERO_STATS
#define CALLGRIND_DUMP_STATS
#endif

namespace driftgate::worker {
namespace {

[[gnu::noinline]] void dump_calls(detail::Loop loop, int calls) {
  CALLGRIND_ZERO_STATS;
  for (; calls > 0; --calls) {
    loop(1);
  }
  CALLGRIND_DUMP_STATS;
}

}  // namespace

protocol::Reading count_with_callgrind(const Subject& subject, int calls) {
  // A dump takes tens of milliseconds, so calls share one unless a reset step lies between them.
  const int together = subject.needs_preparing() ? 1 : calls;
  std::uint64_t charged = 0;
  // Starting or stopping makes Valgrind translate all code again, which for a short body is most of
  // the cost. A long one, of which one call is counted, is better off warming up at full speed.
  if (calls > 1) {
    CALLGRIND_START_INSTRUMENTATION;
  }
  subject.warm_up();
  CALLGRIND_START_INSTRUMENTATION;
  dump_calls(subject.empty, together);
  for (int made = 0; made < calls; made += together) {
    subject.prepare();
    charged -= loaded_shim().totals().charged;
    dump_calls(subject.body, together);
    charged += loaded_shim().totals().charged;
    subject.alive();
  }
  protocol::Reading reading =
      measured("instructions", static_cast<double>(charged) / calls, protocol::kCallgrind, calls);
  reading.charged = reading.value;
  return reading;
}

}  // namespace driftgate::worker
