#pragma once

#include <cstdint>

// The library that the count pass preloads. It replaces the allocator and glibc's mem* and str*
// functions, whose instruction counts depend on the heap's history, on alignment and on the CPU.
// Nothing that runs inside it is counted; it keeps these totals instead.
namespace driftgate::shim {

struct Totals {
  std::uint64_t allocations;
  std::uint64_t allocated_bytes;
  std::uint64_t charged;  ///< For mem* and str* calls, by their length. The engine counts its own.
};

struct Interface {
  /// Over all threads, since the process started.
  Totals (*totals)();
  /// Chooses the heap for later allocations. The case's lies at a fixed address, and is untouched
  /// until it is first chosen.
  void (*use_case_heap)(bool);
};

/// The symbol of the shim's Interface.
inline constexpr const char* kInterfaceSymbol = "driftgate_shim_interface";

}  // namespace driftgate::shim
