// How a process comes under the engine: a worker when it asks, and its children from their start.

#include "worker/engine/engine.h"

#include <pthread.h>
#include <unistd.h>

#include "worker/engine/c_library.h"
#include "worker/engine/cache.h"
#include "worker/engine/signals.h"
#include "worker/engine/system_calls.h"
#include "worker/engine/tasks.h"
#include "worker/engine/threads.h"
#include "worker/engine/windows.h"

namespace driftgate::engine {
namespace {

constinit std::span<const Substitute> substitutes;

/// Returns whether the calling thread can now run translated code.
bool start_in_this_process(bool attribute) {
  if (!create_cache(attribute, substitutes)) {
    lose_track("there is no executable memory for the code cache");
    return false;
  }
  wrap_all_handlers();
  return attach_thread() != nullptr;
}

/// Makes the function that has this frame return into the translation of its caller.
void return_under_engine(void* frame) {
  volatile Address& return_address = static_cast<Address*>(frame)[1];
  this_thread().scratch.target = return_address;
  return_address = resume_code();
}

/// A fork under the engine has been followed already. This is for one during a case's setup.
void on_fork_in_child() {
  if (!cache_exists() && start_in_this_process(false)) {
    return_under_engine(__builtin_frame_address(0));
  }
}

/// The shim is linked to be initialised first, so the rest of a new program's start-up is counted.
[[gnu::constructor]] void on_load(int /*count*/, char** /*arguments*/, char** environment) {
  divert_allocator();
  substitutes = library_substitutes();
  if (join_ledger(environment)) {
    const bool started = start_in_this_process(false);
    forget_awaited_program();
    if (started && ::environ != nullptr) {
      // Before glibc 2.34, libpthread takes the first place, and other libraries have run already.
      adopt_threads([](int /*thread*/) { lose_track("a child's thread blocks all signals"); });
    }
    if (started) {
      return_under_engine(__builtin_frame_address(0));
    }
  }
}

bool follow_children() {
  return create_ledger() && ::pthread_atfork(nullptr, nullptr, on_fork_in_child) == 0;
}

void watch_uncounted_children() {
  for_each_child([](int child) {
    // One that has only just been started has yet to announce itself.
    for (int waited = 0; waited < 500 && !ledger->knows(child) && is_busy(child); ++waited) {
      ::usleep(1000);
    }
    if (!ledger->knows(child)) {
      watch_process(child);
    }
  });
}

bool start(bool attribute) {
  const bool started = start_in_this_process(attribute);
  if (!prepare_windows(attribute)) {
    return false;
  }
  if (started) {
    adopt_threads(watch_thread);
    watch_uncounted_children();
    return_under_engine(__builtin_frame_address(0));
  }
  return true;
}

}  // namespace

DRIFTGATE_SHIM_EXPORT const Interface driftgate_engine_interface{
    .follow_children = follow_children,
    .start = start,
    .settle = settle,
    .open = open_window,
    .close = close_window,
    .clear = clear_windows,
    .totals = totals,
    .for_each_block = for_each_block,
    .for_each_call = for_each_call,
    .run_natively = [](void (*work)(void*), void* context) { work(context); }};

}  // namespace driftgate::engine
