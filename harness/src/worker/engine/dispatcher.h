#pragma once

// Translated code comes here for whatever it cannot do alone. The dispatcher runs on the program's
// stack, below the red zone, and returns the address to go on at.

#include <array>
#include <cstddef>
#include <cstdint>

#include "worker/engine/engine.h"

namespace driftgate::engine {

inline constexpr std::size_t kRedZone = 128;

/// Changeable code that direct branches reach from one entry point. 0 stands for all fixed code.
using GroupId = std::uint32_t;

enum class ExitKind : std::uint8_t {
  Branch,  ///< A direct one, to `target`. Unless it is 0, `code` is the jump to patch.
  Jump,    ///< An indirect jump or call, to Scratch::target.
  Return,  ///< Likewise.
  FullCallLog,
  BeforeSystemCall,  ///< The one at `target`.
  AfterSystemCall,   ///< The one before `target`.
  AfterClone,        ///< Likewise, where the child shares the memory.
  AfterFork,         ///< Likewise, where it gets a copy.
};

/// A system call is translated into a copy for each of these, in this order.
inline constexpr std::array kSystemCallExits{ExitKind::AfterSystemCall, ExitKind::AfterClone,
                                             ExitKind::AfterFork};
inline constexpr std::size_t kSystemCallCopyBytes = 7;

/// Why translated code has called the dispatcher.
struct Exit {
  Address target = 0;  ///< In the program. The unwinder reads it, as the first member.
  Address code = 0;    ///< In the cache.
  GroupId group = 0;   ///< Of the code that it leaves.
  ExitKind kind = ExitKind::Branch;
};

/// The program's registers, as the dispatcher has them on the stack.
struct Registers {
  std::uint64_t rbx, r11, r10, r9, r8, rdi, rsi, rdx, rcx, rax, flags;
  Address next;  ///< Where to go on.
  const Exit* exit;

  Address stack_pointer() const { return reinterpret_cast<Address>(this + 1) + kRedZone; }
};

extern "C" void driftgate_dispatcher();

}  // namespace driftgate::engine
