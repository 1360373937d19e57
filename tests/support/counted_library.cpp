// Product code with counters. It is built twice: linked to the sample worker, and to be loaded.

#include <driftgate/counters.h>

#ifdef LOADED_LATER
DRIFTGATE_DEFINE_TRIGGER(plugin_calls);
extern "C" [[gnu::visibility("default")]] void call_plugin() { DRIFTGATE_TRIGGER(plugin_calls); }
#else
DRIFTGATE_DEFINE_TRIGGER(fallbacks, Lower);
DRIFTGATE_DEFINE_TRIGGER(cache_hits, Higher);
DRIFTGATE_DEFINE_TRIGGER(launches);
#endif
