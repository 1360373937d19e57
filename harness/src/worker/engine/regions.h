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
  Generated,   ///< A JIT compiler's, while it is protected from writing.
  Writable,    ///< It can change at any time.
  // The rest runs natively, with all that it calls, since its cost is no property of the program.
  Shim,
  Clock,   ///< The vDSO, which retries when the kernel updates the time.
  Driver,  ///< The GPU's, which spins while it waits.
};

/// Such code is translated in groups, which are compared with it on the way in and out.
inline bool is_changeable(CodeKind kind) {
  return kind == CodeKind::Generated || kind == CodeKind::Writable;
}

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
