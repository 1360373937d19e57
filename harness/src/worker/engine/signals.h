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

/// The handler that the program has last installed for `signal`.
Address program_handler(int signal);

/// Puts the engine in front of the handler in `action`, if it has one.
void wrap(int signal, SignalAction& action);
void wrap_all_handlers();

/// Makes what the kernel has said name the program's `handler`, not the engine's.
void unwrap(SignalAction& action, Address handler);

/// Whether a return to `address` ends a handler, and so leaves the cache.
bool is_end_of_handler(Address address);

/// For a return from a handler that began before its thread came under the engine.
void resume_under_engine(Address signal_frame);

/// Brings the process's other threads under the engine, but for the GPU driver's. Calls
/// `on_refusal` with each that does not answer.
void adopt_threads(void (*on_refusal)(int thread));

}  // namespace driftgate::engine
