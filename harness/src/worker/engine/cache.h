#pragma once

// The translated blocks: when one is made, how it is found, and when it may no longer be used.

#include <cstdint>
#include <span>

#include "worker/engine/call_log.h"
#include "worker/engine/dispatcher.h"

namespace driftgate::engine {

struct Block {
  Address address;
  Address code;
  GroupId group;
  BlockId next_in_page;
  BlockId next_in_group;
  std::uint32_t saved_at;  ///< In a group: where the bytes that were translated are kept.
  std::uint16_t bytes;     ///< 0 for a function that runs natively.
  std::uint8_t instructions;
  std::uint8_t tables;  ///< A bit for each Table that leads to it.
};

/// A function that is not translated. `replacement` is called natively in its place.
struct Substitute {
  Address function;
  Address replacement;
};

/// Returns whether there is memory for it. `substitutes` must stay.
bool create_cache(bool attribute, std::span<const Substitute> substitutes);
bool cache_exists();

// The next three return where to go on: a translation, or where there can be none, the program's
// own code.

Address code_to_jump_to(Address target);
Address code_to_return_to(Address target);
/// Also patches the branch, so that it need not ask again.
Address link_branch(const Exit& exit);

/// Changeable code is compared with what was translated whenever it is entered, and again here.
void leave_group(GroupId group);

/// Retires the translations of code that may be about to change or vanish.
void retire_code(Address begin, Address end);

/// Code that goes on at Scratch::target.
Address resume_code();

bool is_in_cache(Address code);

/// The program's instruction that `code` stands for, or 0.
Address source_of(Address code);

/// The number of the register that holds an operand's address for the instruction at `code`, or 0.
int register_borrowed_at(Address code);

/// By their numbers. The first is a placeholder.
std::span<const Block> all_blocks();

/// In thousandths. Floating-point arithmetic would set the program's status flags.
inline constexpr std::size_t kFullCache = 1000;
std::size_t cache_used();

}  // namespace driftgate::engine
