#pragma once

// Seeded machine code that uses what a translator could get wrong, and that always ends.

#include <array>
#include <cstdint>

#include "oracle/child.h"
#include "oracle/trace.h"

namespace driftgate::test {

/// What a program starts with, and what it leaves behind.
struct alignas(64) MachineState {
  std::array<std::array<std::uint64_t, 8>, 32> vectors;
  std::array<std::uint64_t, 128> memory;
  std::array<std::uint64_t, 16> registers;
  std::uint64_t flags;
  std::uint32_t mxcsr;
};

/// All of a program's memory, close enough together for RIP-relative operands.
struct ProgramImage {
  static constexpr std::size_t kPage = 4096;

  std::array<std::uint8_t, 128 * kPage> code;
  /// The program keeps writing other versions of one function across the middle of this.
  std::array<std::uint8_t, 2 * kPage> rewritten;
  std::array<std::array<std::uint8_t, kPage>, 4> versions;
  std::array<std::uint8_t, 128 * kPage> stack;
  MachineState state;
  Address branch_target;
  Address callers_stack;
};

/// The seed also picks where the program lies, and which of its code is writable while it runs.
/// It starts at `code`, as a function without arguments.
Mapped<ProgramImage> random_program(unsigned seed);

}  // namespace driftgate::test
