#pragma once

// Signal handlers run under the engine, and see the program's own addresses. Signals also bring the
// threads that already exist under it.

#include <cstdint>

#include "worker/engine/engine.h"

namespace driftgate::engine {

/// The kernel's struct sigaction.
struct SignalAction {
  Address handler;
  std::uint64_t flags;
  Address restorer;
  std::uint64_t mask;
};

/// Puts the engine in front of the handler that the program has installed for `signal`, if any.
void wrap_handler(int signal);
void wrap_all_handlers();

/// Makes what the kernel says of `signal` name the program's handler, not the engine's.
void unwrap(int signal, SignalAction& action);

/// Whether a return to `address` ends a handler, and so leaves the cache.
bool is_end_of_handler(Address address);

/// For a return from a handler that began before its thread came under the engine.
void resume_under_engine(Address signal_frame);

/// Brings the process's other threads under the engine, but for the GPU driver's. Calls
/// `on_refusal` with each that does not answer.
void adopt_threads(void (*on_refusal)(int thread));

}  // namespace driftgate::engine
