#pragma once

// Decodes as much of an x86-64 instruction as is needed to run it at another address. It knows
// formats and not mnemonics, so a new vector extension needs no change here.

#include <cstdint>

namespace driftgate::engine {

inline constexpr int kLongestInstruction = 15;

/// Where an instruction sends the processor.
enum class Flow : std::uint8_t {
  Next,
  Branch,      ///< A conditional jump on the flags.
  RareBranch,  ///< loop, jrcxz and xbegin, which have no form for every distance.
  Jump,
  Call,
  IndirectJump,
  IndirectCall,
  Return,
  SystemCall,
  Repeat,  ///< A string instruction with a rep prefix.
  Trap,    ///< int3, ud2 and hlt. What follows need not be code.
};

struct Instruction {
  std::uint8_t length = 0;  ///< 0: the bytes are no instruction.
  Flow flow = Flow::Next;
  std::uint8_t opcode = 0;
  std::uint8_t modrm_at = 0;  ///< The offset of the ModRM byte. 0 if there is none.
  std::uint8_t immediate_bytes = 0;
  std::uint8_t vector_register = 0;  ///< The extra operand of VEX and EVEX, called vvvv.
  bool extends_base = false;         ///< The B bit of REX, VEX or EVEX.
  bool extends_index = false;        ///< The X bit.
  bool in_fs_segment = false;
  bool short_addresses = false;
  bool is_rip_relative = false;
  bool loads_address = false;     ///< A 64-bit lea.
  bool overwrites_flags = false;  ///< It sets all status flags, and reads none.
  bool reads_clock = false;       ///< rdtsc and rdtscp.
  std::uint8_t register_operand = 0;
  std::int32_t rip_offset = 0;        ///< Of a RIP-relative operand, from the next instruction.
  std::int32_t immediate = 0;         ///< A branch's distance, or the bytes that a return pops.
  const char* unsupported = nullptr;  ///< Why it cannot run at another address.
};

/// Reads no further than the instruction goes, and never more than kLongestInstruction bytes.
Instruction decode(const std::uint8_t* code);

}  // namespace driftgate::engine
