#pragma once

// Writes the machine code that stands in for the program's. None of it changes the flags, the red
// zone or a register in a way that the program could see, and return addresses on the stack are the
// program's own, so exceptions and backtraces work.

#define XBYAK_NO_EXCEPTION
#define XBYAK_NO_OP_NAMES
#include <xbyak/xbyak.h>

#include "worker/engine/cache.h"
#include "worker/engine/decoder.h"
#include "worker/engine/dispatcher.h"
#include "worker/engine/threads.h"

namespace driftgate::engine {

/// A block's share of the counts, which is added each time that it runs.
struct BlockCount {
  BlockId block = 0;  ///< 0: nothing to add.
  std::uint32_t instructions = 0;
};

/// Where a direct branch goes.
struct Link {
  Address target;
  Address code;  ///< Its translation, or 0 if the dispatcher has to find one.
  GroupId group;
};

/// Indirect branches find their targets in one of two hash tables.
enum class Table : std::uint8_t { Jumps, Returns };

class Emitter : private Xbyak::CodeGenerator {
 public:
  /// With `attribute`, the code also counts each block and logs each call. Null without memory.
  static Emitter* create(bool attribute);

  Address here() const { return address_of(getCurr()); }
  bool holds(Address code) const { return code - address_of(getCode()) < kBytes; }
  /// How much of the room is taken. Below kFullCache there is enough for one more block.
  std::size_t used() const;

  /// Goes on at Scratch::target.
  Address resume_code() const { return resume_; }

  /// The program's instruction that `code` stands for, or 0.
  Address source_of(Address code) const;

  int register_borrowed_at(Address code) const;

  /// Says that what follows stands for the instruction at `source`.
  void begin(Address source);

  void count_before_flags_are_overwritten(BlockCount tally);
  void count(BlockCount tally);
  void note_clock_read();

  // Each of these stands in for the instruction at `source`. `tally` is what is left to count.

  void copy(Address source, const Instruction& instruction);
  void branch(const Instruction& instruction, Link taken);
  void rare_branch(Address source, const Instruction& instruction, Link taken);
  void jump(Link link);
  void direct_call(Address next, Link callee, BlockId block, BlockCount tally);
  /// A call, jump or return. In a group it leaves through the dispatcher.
  void indirect_branch(Address source, const Instruction& instruction, GroupId group, BlockId block,
                       BlockCount tally);
  /// Each repeat after the first is an execution of the block `repeats`.
  void repeat(Address source, const Instruction& instruction, BlockId repeats);
  void kernel_entry(Address source, const Instruction& instruction);

  /// Stands in for a whole function, which it calls. What the shim charges for it goes to
  /// `charges`, unless that is 0.
  void native_call(Address function, BlockId charges);

  /// Emits a table entry for `target`, which falls through to whatever is emitted next. `publish`
  /// puts it into the table.
  Address table_entry(Table table, Address target);
  void publish(Table table, Address target, Address entry);

  /// Makes the jump that Exit::code names go to `code`. Other threads may be executing it.
  static void patch(Address displacement, Address code);

  /// Starts a block so that it can be diverted while other threads run it. Returns where.
  Address divertible_start();

  /// Makes a block's code hand over to the dispatcher, to find another translation of `source`.
  void divert(Address code, Address source);

 private:
  static constexpr std::size_t kHotBytes = std::size_t{72} << 20U;
  static constexpr std::size_t kBytes = std::size_t{104} << 20U;
  static constexpr std::size_t kBuckets = std::size_t{1} << 16U;

  /// `copied` bytes at this offset in the cache are those of the program at `source`.
  struct Origin {
    std::uint32_t offset;
    std::uint16_t copied;
    std::uint8_t borrowed;  ///< A register that does not have the program's value here, or 0.
    Address source;
  };
  static constexpr std::size_t kMaxOrigins = kHotBytes / 48;

  Emitter(bool attribute, void* memory, Address* tables, Origin* origins);

  /// Null for code that stands for no instruction of the program.
  const Origin* origin_of(Address code) const;

  /// Emits something that seldom runs, away from the rest. Returns where.
  template <class Emit>
  Address out_of_line(Emit emit);
  Address exit_stub(Exit exit);
  void emit_exit(Exit exit);
  void emit_miss(ExitKind kind, GroupId group);
  void emit_log_routine();

  Xbyak::Address in_thread(const Xbyak::RegExp& offset);
  void save(const Xbyak::Reg64& reg, std::size_t offset);
  void load(const Xbyak::Reg64& reg, std::size_t offset);
  void save_rax_and_rcx();
  void load_rax_and_rcx();
  void add_without_flags(std::size_t offset, const Xbyak::RegExp& amount,
                         const Xbyak::Reg64& spare);
  void count_with(const Xbyak::Reg64& spare, BlockCount tally);

  /// Emits a jrcxz, which goes to where `land` is then called with the result.
  Address jump_if_rcx_is_zero();
  void land(Address after_short_jump);
  void align_for_patching(std::size_t opcode_bytes);
  void finish_link(Link link);

  void copy_verbatim(Address source, std::size_t bytes);
  void copy_with_far_operand(Address source, const Instruction& instruction, Address operand);
  void load_branch_target(Address source, const Instruction& instruction);
  void log_call(BlockId caller);
  void push_return_address(Address next);
  void look_up(Table table);
  Address& bucket(Table table, Address target);

  bool attribute_;
  std::size_t cold_size_ = kHotBytes;
  Address* tables_;
  Origin* origins_;
  std::atomic<std::size_t> origin_count_ = 0;
  Address dispatcher_ = 0;
  Address resume_ = 0;
  Address log_routine_ = 0;
};

}  // namespace driftgate::engine
