#include "worker/engine/threads.h"

#include <asm/prctl.h>

#include <algorithm>
#include <mutex>

namespace driftgate::engine {
namespace {

constinit std::array<Thread*, Ledger::kSlots> threads{};
constinit std::atomic<std::size_t> thread_count = 0;
/// The child of a vfork has an id of its own, but lives in this process's memory.
constinit int owner = 0;

Thread* make_thread() {
  owner = thread_count == 0 ? own_process_id() : owner;
  Slot* slot = ledger->claim_slot(owner);
  auto* thread = slot == nullptr ? nullptr : reserve<Thread>();
  // With an old size of zero, mremap maps the same page a second time.
  if (thread == nullptr ||
      system_call(SYS_mremap, slot, 0, sizeof(Slot), MREMAP_MAYMOVE | MREMAP_FIXED, thread) < 0) {
    lose_track("there is no room to count another thread; the limit is 4,096 at a time");
    return nullptr;
  }
  thread->self = thread;
  thread->inherited = slot->total();
  threads[thread_count] = thread;
  ++thread_count;
  return thread;
}

}  // namespace

Thread* find_thread(int id) {
  const auto all = all_threads();
  const auto found =
      std::ranges::find_if(all, [id](const Thread* thread) { return thread->slot.thread == id; });
  return found == all.end() ? nullptr : *found;
}

Thread* attach_thread() {
  const std::scoped_lock lock(engine_mutex);
  Thread* thread = find_thread(0);
  thread = thread == nullptr ? make_thread() : thread;
  if (thread != nullptr) {
    thread->log.cursor = -CallLog::kBytes;
    thread->calls.reset();
    thread->slot.spins = false;
    thread->slot.thread = own_thread_id();
    system_call(SYS_arch_prctl, ARCH_SET_GS, thread);
  }
  return thread;
}

void detach(Thread& thread) { thread.slot.thread = 0; }

bool owns_this_memory() { return own_process_id() == owner; }

std::span<Thread* const> all_threads() { return std::span(threads).first(thread_count); }

void forget_threads() { thread_count = 0; }

}  // namespace driftgate::engine
