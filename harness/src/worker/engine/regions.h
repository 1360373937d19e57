#pragma once

// What kind of code lies at an address. Call all of these with the engine's mutex held.

#include <cstdint>
#include <span>

#include "worker/engine/engine.h"

namespace driftgate::engine {

enum class CodeKind : std::uint8_t {
  None,        ///< Nothing executable is mapped there.
  Unreadable,  ///< Mapped for execution alone.
  Fixed,       ///< A file's, which cannot change without a system call that the engine sees.
  Writable,    ///< It may change at any time, as the output of a JIT compiler does.
  // The rest runs natively, with all that it calls, since its cost is no property of the program.
  Shim,
  Clock,   ///< The vDSO, which retries when the kernel updates the time.
  Driver,  ///< The GPU's, which spins while it waits.
};

inline bool runs_natively(CodeKind kind) { return kind >= CodeKind::Shim; }

struct Region {
  Address begin;
  Address end;
  CodeKind kind;
};

CodeKind code_kind_at(Address address);

/// The executable mappings, as they were when last read. All translated code came from them.
std::span<const Region> known_regions();

/// Has them read again, before the next question.
void note_changed_mappings();

}  // namespace driftgate::engine
