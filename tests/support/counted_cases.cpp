// Cases over the counters of counted_library.cpp.

#include <dlfcn.h>
#include <driftgate/counters.h>
#include <driftgate/driftgate.h>

#include "support/knob.h"

DRIFTGATE_DECLARE_TRIGGER(fallbacks);
DRIFTGATE_DECLARE_TRIGGER(cache_hits);
DRIFTGATE_DECLARE_TRIGGER(launches);

namespace driftgate::test {
namespace {

void bump(Bench& bench) {
  DRIFTGATE_TRIGGER_BY(launches, 1000);  // Setup is not counted.
  bench.run([fallbacks = knob("FALLBACKS", 0), hits = knob("HITS"), launches = knob("LAUNCHES")] {
    DRIFTGATE_TRIGGER_BY(fallbacks, fallbacks);
    DRIFTGATE_TRIGGER_BY(cache_hits, hits);
    DRIFTGATE_TRIGGER_BY(launches, launches);
  });
}

DRIFTGATE_CASE("counted") { bump(bench); }

DRIFTGATE_CASE("expects", Options().expect_counter("fallbacks", 0)) { bump(bench); }

DRIFTGATE_CASE("misspelt", Options().expect_counter("falbacks", 0)) { bump(bench); }

DRIFTGATE_CASE("chooses", Options().metrics({"counter.launches"}).expect_counter("fallbacks", 0)) {
  bump(bench);
}

DRIFTGATE_CASE("plugin") {
  if (knob("LOAD", 1) == 0) {
    bump(bench);
    return;
  }
  void* plugin = ::dlopen(text_knob("PLUGIN").c_str(), RTLD_NOW | RTLD_LOCAL);
  bench.run(reinterpret_cast<void (*)()>(::dlsym(plugin, "call_plugin")));
}

}  // namespace
}  // namespace driftgate::test
