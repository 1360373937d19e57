#pragma once

// The memory that a worker shares with all its descendants. Each of their threads counts into a
// slot of it, so the worker can read the total at any moment, whatever has become of the thread.

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <span>

#include "worker/engine/kernel.h"
#include "worker/shim/charges.h"

namespace driftgate::engine {

/// Names the ledger's file to a program that a counted process starts.
inline constexpr const char* kLedgerVariable = "DRIFTGATE_WORKER_LEDGER";

/// One thread's count. It only grows, also when the slot goes to another thread.
struct alignas(kPage) Slot {
  std::uint64_t instructions;
  std::uint64_t in_signal_handlers;
  std::atomic<int> process;  ///< Whose slot it is. 0: nobody's.
  std::atomic<int> thread;   ///< Who counts into it. 0: nobody now.
  /// Stands for a process that has called exec, until the engine has started in its new program.
  std::atomic<bool> awaits_program;
  bool spins;  ///< The worker has given up waiting for its thread to sleep.

  std::uint64_t total() const {
    return std::atomic_ref(instructions).load() + std::atomic_ref(in_signal_handlers).load();
  }
};

struct Ledger {
  static constexpr int kSlots = 4096;
  static constexpr int kSeveral = -1;

  shim::HeapCounts heap;
  std::atomic<std::uint32_t> window;  ///< How often one has opened or closed: odd while it is open.
  std::atomic<int> unborn;            ///< New threads and processes that have no slot yet.
  std::array<std::atomic<std::int64_t>, kSystemCalls> system_calls;

  std::atomic<int> lost_by;  ///< The process whose count is incomplete, kSeveral, or 0.
  std::array<char, 200> lost_because;

  /// The two variables that put a new program under the engine, each as NAME=value. The first
  /// names only the shim.
  std::array<char, 4096> preload_setting;
  std::array<char, 64> ledger_setting;

  std::atomic<int> slots_used;
  std::array<Slot, kSlots> slots;

  bool is_open() const { return window.load(std::memory_order_relaxed) % 2 == 1; }
  std::span<Slot> used_slots() { return std::span(slots).first(slots_used); }

  bool knows(int process) {
    return std::ranges::any_of(used_slots(),
                               [process](const Slot& slot) { return slot.process == process; });
  }

  /// A slot for `process`. Null if there are none left.
  Slot* claim_slot(int process);
};

/// Null until one of the next two has succeeded.
inline constinit Ledger* ledger = nullptr;

/// Makes the ledger, and sets the variables that lead child processes to it.
bool create_ledger();

/// Opens the ledger that `environment` names, if it names one.
bool join_ledger(const char* const* environment);

/// Records that the count of `process` is incomplete.
void note_loss(int process, const char* cause);

/// The same for this process. Each of its threads then leaves the code cache
/// at its next chance, and runs on at full speed.
void lose_track(const char* cause);
bool has_lost_track();

/// Whether a process exists, if only as a zombie.
bool exists(int process);

}  // namespace driftgate::engine
