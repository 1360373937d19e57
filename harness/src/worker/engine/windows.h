#pragma once

// Turns the counters, which never stop, into the counts of the stretches that are wanted. These are
// the functions of the same names in Interface.

#include <cstdint>

#include "worker/engine/engine.h"

namespace driftgate::engine {

/// Returns whether there is memory for it.
bool prepare_windows(bool attribute);

/// Names a thread, or a child process, that does not run under the engine. If it runs at all while
/// a window is open, the counts are incomplete.
void watch_thread(int thread);
void watch_process(int process);

void settle();
void open_window(Scope scope);
void close_window(std::int64_t weight);
void clear_windows();
const Totals& totals();
void for_each_block(void (*visit)(void*, const CountedBlock&), void* context);
void for_each_call(void (*visit)(void*, const CountedCall&), void* context);

}  // namespace driftgate::engine
