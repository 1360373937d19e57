#pragma once

// Machine code as binutils reads it.

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "worker/engine/decoder.h"

namespace driftgate::test {

struct Disassembled {
  std::size_t offset = 0;
  std::size_t length = 0;
  std::string text;       ///< In AT&T syntax.
  bool is_valid = false;  ///< Not data, nor a prefix that stands alone.
  engine::Flow flow = engine::Flow::Next;
  /// The offset that a direct branch or a RIP-relative operand leads to.
  std::optional<std::uint64_t> target;
};

std::vector<Disassembled> disassemble(std::span<const std::uint8_t> code);

}  // namespace driftgate::test
