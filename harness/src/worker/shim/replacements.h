#pragma once

// Lists the C library's functions that the shim replaces, for the engine to send calls of the
// originals here too.

#define DRIFTGATE_REPLACEMENT(function) {#function, reinterpret_cast<const void*>(&(function))}

namespace driftgate::shim {

struct Replacement {
  const char* name = nullptr;  ///< Null at the end of a list.
  const void* function = nullptr;
};

extern const Replacement kAllocatorFunctions[];  // NOLINT(modernize-avoid-c-arrays)
extern const Replacement kStringFunctions[];     // NOLINT(modernize-avoid-c-arrays)

}  // namespace driftgate::shim
