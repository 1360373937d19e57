#pragma once

// The state of each thread under the engine. Translated code reaches it through the gs segment,
// which Linux programs leave unused, and so needs neither a register nor the stack.

#include <array>
#include <cstdint>
#include <span>

#include "worker/engine/call_log.h"
#include "worker/engine/ledger.h"
#include "worker/engine/signals.h"

namespace driftgate::engine {

/// What translated code keeps for the length of a few instructions, or of one system call. A signal
/// handler needs the same room, so all of it is saved round one.
struct Scratch {
  std::uint64_t rax;  ///< Also for any other register that is borrowed alone.
  std::uint64_t rcx;
  std::uint64_t rdx;
  Address target;         ///< Of an indirect branch, for the dispatcher.
  Address native_return;  ///< Where the function that runs natively was called from.
  std::uint64_t repeats;  ///< rcx before a string instruction.
  long system_call;
  bool may_sleep;              ///< Whether that call was given any time to wait.
  std::uint64_t own_argument;  ///< What the program passed to it, where the engine passes another.
  SignalAction action;         ///< The engine's argument to rt_sigaction.
  Address earlier_handler;     ///< The program's, before that call.
};

struct Thread {
  Slot slot;  ///< The same page as one of the ledger's.
  Thread* self;
  std::uint64_t inherited;  ///< What the slot had counted for processes that are gone.
  Scratch scratch;
  Address bad_target;  ///< The last address that it jumped to natively, to fault there.
  bool has_read_clock;
  std::array<std::uint64_t, kMaxBlocks> executions;
  CallLog log;
  CallGraph calls;
  std::array<const char*, 8192> exec_environment;
  std::array<char, 8192> exec_preload;

  void replay_log() { calls.replay(log); }
};

/// Only for a thread that is known to run under the engine.
inline Thread& this_thread() {
  Thread* thread = nullptr;
  asm volatile("mov %%gs:%c1, %0" : "=r"(thread) : "i"(offsetof(Thread, self)));
  return *thread;
}

/// The state of a thread of this process, or null if it runs natively.
Thread* find_thread(int id);

/// Gives the calling thread a state. Null, with the track lost, if there is none to be had.
Thread* attach_thread();

/// Keeps the state, and its counts, for a later thread.
void detach(Thread& thread);

/// False in the child of a vfork, which lives in its parent's memory.
bool owns_this_memory();

/// All states that this process has made, in use or not.
std::span<Thread* const> all_threads();

/// For a new process. The states that it has inherited count into its parent's slots.
void forget_threads();

}  // namespace driftgate::engine
