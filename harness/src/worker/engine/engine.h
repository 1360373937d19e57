#pragma once

// The counting engine, as a worker sees it. The engine is part of the preloaded shim. It copies
// each basic block of x86-64 code into a cache, adds a counter to it, and runs the copy.

#include <array>
#include <cstdint>

namespace driftgate::engine {

using Address = std::uintptr_t;

/// Above the number of every system call.
inline constexpr int kSystemCalls = 512;

/// What has been counted, on all threads and in all child processes.
struct Totals {
  std::int64_t instructions = 0;
  std::int64_t in_children = 0;  ///< The part of them that other processes executed.
  std::array<std::int64_t, kSystemCalls> system_calls{};
  std::uint64_t executed = 0;  ///< All instructions since the start, whether counted or not.
  double cache_used = 0;       ///< From 0 to 1. The engine loses track when the cache is full.
  /// Whether the counts could depend on elapsed time: a clock was read, a system call was made, or
  /// a signal handler, another thread or another process ran.
  bool may_see_time = false;
  const char* lost = nullptr;  ///< Why the counts are incomplete, if they are.
};

/// A run of instructions that is only ever executed whole.
struct CountedBlock {
  Address address;
  std::uint32_t bytes;  ///< 0 for what the shim charged for the function at `address`.
  std::uint32_t instructions;
  std::int64_t executions;
};

/// The calls from one block to one function.
struct CountedCall {
  Address caller;
  Address callee;
  std::int64_t times;
  std::int64_t instructions;  ///< From each call to its return. Recursion adds nothing twice.
};

enum class Scope : std::uint8_t {
  Everything,
  OwnInstructions,  ///< Of the calling thread, to take the cost of the harness off.
};

/// Counts are gathered in windows: `open`, some work, `close`.
struct Interface {
  /// From here on, child processes run under the engine. Call it once, before anything else.
  /// This and `start` return false if the system refuses the memory that they need.
  bool (*follow_children)();

  /// Returns under the engine, with the process's other threads there too, for good. With
  /// `attribute`, blocks and calls are counted one by one, which is slower.
  bool (*start)(bool attribute);

  /// Waits until the other threads and the child processes have nothing left to do.
  void (*settle)();

  void (*open)(Scope scope);
  /// Settles, and adds the window's instructions `weight` times.
  void (*close)(std::int64_t weight);

  /// Forgets the windows so far.
  void (*clear)();

  const Totals& (*totals)();
  void (*for_each_block)(void (*visit)(void*, const CountedBlock&), void* context);
  void (*for_each_call)(void (*visit)(void*, const CountedCall&), void* context);

  /// Runs `work`, which must not throw, at full speed. It counts as nothing.
  void (*run_natively)(void (*work)(void*), void* context);
};

/// The symbol of the engine's Interface. A shim for another architecture has none.
inline constexpr const char* kInterfaceSymbol = "driftgate_engine_interface";

}  // namespace driftgate::engine
