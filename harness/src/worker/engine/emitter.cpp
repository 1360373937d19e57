#include "worker/engine/emitter.h"

#include <nmmintrin.h>

#include <algorithm>

namespace driftgate::engine {
namespace {

// Offsets in Thread.
constexpr std::size_t kInstructions = offsetof(Thread, slot.instructions);
constexpr std::size_t kRax = offsetof(Thread, scratch.rax);
constexpr std::size_t kRcx = offsetof(Thread, scratch.rcx);
constexpr std::size_t kRdx = offsetof(Thread, scratch.rdx);
constexpr std::size_t kTarget = offsetof(Thread, scratch.target);
constexpr std::size_t kNativeReturn = offsetof(Thread, scratch.native_return);
constexpr std::size_t kRepeats = offsetof(Thread, scratch.repeats);
constexpr std::size_t kLogCursor = offsetof(Thread, log.cursor);
constexpr std::size_t kLogEnd = offsetof(Thread, log.events) + CallLog::kBytes;

constexpr std::size_t executions_of(BlockId block) {
  return offsetof(Thread, executions) + (block * sizeof(std::uint64_t));
}

// Opcodes that Xbyak emits only together with a label or a known target.
constexpr int kJrcxz = 0xe3;
constexpr int kShortJump = 0xeb;
constexpr int kNearJump = 0xe9;
constexpr int kTwoByteEscape = 0x0f;
constexpr int kNearJumpIf = 0x80;  ///< Plus the condition.
// Parts of an instruction that is put together from the program's.
constexpr int kAddressSizePrefix = 0x67;
constexpr int kWideRex = 0x48;
constexpr int kLoad = 0x8b;
constexpr int kModrmRegisterField = 0x38;
constexpr int kModrmBasePlusDisplacement = 0x80;

/// More than the translation of any one block takes.
constexpr std::size_t kMargin = std::size_t{64} << 10U;

template <class T>
void write_at(Address address, T value) {
  __builtin_memcpy(pointer_to<void>(address), &value, sizeof value);
}

const void* code_at(Address address) { return pointer_to<const void>(address); }

/// Where the shim notes its charges, from the base of the fs segment.
std::size_t charge_offset() {
  return address_of(&shim::charged_here) - address_of(__builtin_thread_pointer());
}

}  // namespace

// ---- Room

Emitter* Emitter::create(bool attribute) {
  auto* memory = reserve<std::uint8_t>(kBytes, PROT_EXEC);
  // At a low address, which an instruction can hold beside an index.
  auto* tables = reserve<Address>(2 * kBuckets, 0, MAP_32BIT | MAP_POPULATE);
  auto* origins = reserve<Origin>(kMaxOrigins);
  auto* room = reserve<Emitter>();
  return memory == nullptr || tables == nullptr || origins == nullptr || room == nullptr
             ? nullptr
             : new (room) Emitter(attribute, memory, tables, origins);
}

template <class Emit>
Address Emitter::out_of_line(Emit emit) {
  const std::size_t hot_size = getSize();
  setSize(cold_size_);
  const Address start = here();
  emit();
  cold_size_ = getSize();
  setSize(hot_size);
  return start;
}

Emitter::Emitter(bool attribute, void* memory, Address* tables, Origin* origins)
    : CodeGenerator(kBytes, memory), attribute_(attribute), tables_(tables), origins_(origins) {
  dispatcher_ = out_of_line([&] {
    jmp(ptr[rip]);
    dq(address_of(&driftgate_dispatcher));
  });
  resume_ = exit_stub({.kind = ExitKind::Jump});
  std::fill_n(tables_, kBuckets, out_of_line([&] { emit_miss(ExitKind::Jump, 0); }));
  std::fill_n(tables_ + kBuckets, kBuckets, out_of_line([&] { emit_miss(ExitKind::Return, 0); }));
  emit_log_routine();
}

std::size_t Emitter::used() const {
  const auto share = [](std::size_t part, std::size_t whole) {
    return kFullCache * (part + kMargin) / whole;
  };
  return std::max({share(getSize(), kHotBytes), share(cold_size_ - kHotBytes, kBytes - kHotBytes),
                   share(origin_count_, kMaxOrigins)});
}

// ---- Which code stands for which

void Emitter::begin(Address source) {
  const std::size_t count = origin_count_.load(std::memory_order_relaxed);
  const bool replaces_last = count != 0 && origins_[count - 1].offset == getSize();
  const std::size_t at = replaces_last ? count - 1 : count;
  origins_[at] = {static_cast<std::uint32_t>(getSize()), 0, 0, source};
  origin_count_.store(at + 1, std::memory_order_release);
}

const Emitter::Origin* Emitter::origin_of(Address code) const {
  const Address offset = code - address_of(getCode());
  const std::span origins(origins_, origin_count_.load());
  const auto after = std::ranges::upper_bound(origins, offset, {}, &Origin::offset);
  return offset >= kHotBytes || after == origins.begin() ? nullptr : &*(after - 1);
}

Address Emitter::source_of(Address code) const {
  const Origin* origin = origin_of(code);
  const Address offset = code - address_of(getCode());
  return origin == nullptr
             ? 0
             : origin->source + std::min<Address>(offset - origin->offset, origin->copied);
}

int Emitter::register_borrowed_at(Address code) const {
  const Origin* origin = origin_of(code);
  return origin != nullptr && address_of(getCode()) + origin->offset == code ? origin->borrowed : 0;
}

void Emitter::copy_verbatim(Address source, std::size_t bytes) {
  const auto last = [&]() -> Origin& { return origins_[origin_count_ - 1]; };
  if (last().offset + last().copied != getSize() || last().source + last().copied != source) {
    begin(source);
  }
  last().copied += bytes;
  db(pointer_to<const std::uint8_t>(source), bytes);
}

// ---- The thread's state

/// Emits a prefix, so the result must go into the very next instruction.
Xbyak::Address Emitter::in_thread(const Xbyak::RegExp& offset) {
  putSeg(gs);
  return qword[offset];
}

void Emitter::save(const Xbyak::Reg64& reg, std::size_t offset) { mov(in_thread(offset), reg); }
void Emitter::load(const Xbyak::Reg64& reg, std::size_t offset) { mov(reg, in_thread(offset)); }

void Emitter::save_rax_and_rcx() {
  save(rax, kRax);
  save(rcx, kRcx);
}

void Emitter::load_rax_and_rcx() {
  load(rax, kRax);
  load(rcx, kRcx);
}

// ---- Counting

void Emitter::count_before_flags_are_overwritten(BlockCount tally) {
  add(in_thread(kInstructions), tally.instructions);
  if (attribute_) {
    inc(in_thread(executions_of(tally.block)));
  }
}

void Emitter::add_without_flags(std::size_t offset, const Xbyak::RegExp& amount,
                                const Xbyak::Reg64& spare) {
  load(spare, offset);
  lea(spare, ptr[spare + amount]);
  save(spare, offset);
}

void Emitter::count_with(const Xbyak::Reg64& spare, BlockCount tally) {
  if (tally.block != 0) {
    add_without_flags(kInstructions, std::size_t{tally.instructions}, spare);
  }
  if (tally.block != 0 && attribute_) {
    add_without_flags(executions_of(tally.block), std::size_t{1}, spare);
  }
}

void Emitter::count(BlockCount tally) {
  save(rax, kRax);
  count_with(rax, tally);
  load(rax, kRax);
}

void Emitter::note_clock_read() {
  putSeg(gs);
  mov(byte[Xbyak::RegExp(offsetof(Thread, has_read_clock))], 1);
}

/// Appends an event with the target in rax and the caller in ecx. Overwrites rcx.
void Emitter::emit_log_routine() {
  const auto field = [&](std::size_t offset) { return rcx + (kLogEnd + offset); };
  log_routine_ = here();
  save(rdx, kRdx);
  mov(edx, ecx);
  load(rcx, kLogCursor);
  mov(in_thread(field(offsetof(CallEvent, caller))), rdx);
  mov(in_thread(field(offsetof(CallEvent, target))), rax);
  mov(in_thread(field(offsetof(CallEvent, stack))), rsp);
  load(rdx, kInstructions);
  mov(in_thread(field(offsetof(CallEvent, instructions))), rdx);
  lea(rcx, ptr[rcx + sizeof(CallEvent)]);
  save(rcx, kLogCursor);
  load(rdx, kRdx);
  const Address if_full = jump_if_rcx_is_zero();
  const Address done = here();
  ret();
  land(if_full);
  emit_exit({.code = done, .kind = ExitKind::FullCallLog});
}

/// The routine's return address goes where the program's is about to go, or has just been.
void Emitter::log_call(BlockId caller) {
  if (attribute_) {
    mov(ecx, caller);
    call(code_at(log_routine_));
  }
}

// ---- Leaving for the dispatcher

void Emitter::emit_exit(Exit exit) {
  constexpr std::size_t kLeaAndCallBytes = 10;
  nop((alignof(Exit) - ((getSize() + kLeaAndCallBytes) % alignof(Exit))) % alignof(Exit));
  lea(rsp, ptr[rsp - kRedZone]);
  call(code_at(dispatcher_));
  write_at(here(), exit);  // The return address leads the dispatcher to it.
  setSize(getSize() + sizeof exit);
}

Address Emitter::exit_stub(Exit exit) {
  return out_of_line([&] { emit_exit(exit); });
}

/// For an indirect branch, whose target is in rax.
void Emitter::emit_miss(ExitKind kind, GroupId group) {
  save(rax, kTarget);
  load_rax_and_rcx();
  emit_exit({.group = group, .kind = kind});
}

/// One instruction, which one aligned store replaces.
Address Emitter::divertible_start() {
  constexpr std::size_t kWord = sizeof(std::uint64_t);
  nop((kWord - (getSize() % kWord)) % kWord);
  const Address start = here();
  nop(kWord);
  return start;
}

void Emitter::divert(Address code, Address source) {
  const Address stub = exit_stub({.target = source, .kind = ExitKind::Branch});
  constexpr unsigned kJumpBits = 40;
  const auto distance = static_cast<std::uint32_t>(stub - code - (kJumpBits / 8));
  std::uint64_t bytes = 0;
  __builtin_memcpy(&bytes, pointer_to<void>(code), sizeof bytes);
  write_at(code, (bytes >> kJumpBits << kJumpBits) | (std::uint64_t{distance} << 8U) | kNearJump);
}

// ---- Direct branches

Address Emitter::jump_if_rcx_is_zero() {
  db(kJrcxz);
  db(0);
  return here();
}

void Emitter::land(Address after_short_jump) {
  write_at(after_short_jump - 1, static_cast<std::int8_t>(here() - after_short_jump));
}

/// A store that stays within 16 aligned bytes is seen whole by a thread that executes them.
void Emitter::align_for_patching(std::size_t opcode_bytes) {
  if (const std::size_t at = (getSize() + opcode_bytes) % 16; at + sizeof(std::int32_t) > 16) {
    nop(16 - at);
  }
}

void Emitter::patch(Address displacement, Address code) {
  const auto distance = static_cast<std::int32_t>(code - displacement - sizeof(std::int32_t));
  asm volatile("movl %1, (%0)" : : "r"(displacement), "r"(distance) : "memory");
}

void Emitter::finish_link(Link link) {
  const Address displacement = here();
  dd(0);
  patch(displacement, link.code != 0
                          ? link.code
                          : exit_stub({link.target, displacement, link.group, ExitKind::Branch}));
}

void Emitter::jump(Link link) {
  align_for_patching(1);
  db(kNearJump);
  finish_link(link);
}

void Emitter::branch(const Instruction& instruction, Link taken) {
  align_for_patching(2);
  db(kTwoByteEscape);
  db(kNearJumpIf | (instruction.opcode & 15));
  finish_link(taken);
}

/// The instruction is kept, and branches to a jump close by.
void Emitter::rare_branch(Address source, const Instruction& instruction, Link taken) {
  constexpr std::uint64_t kShortJumpBytes = 2;
  db(pointer_to<const std::uint8_t>(source), instruction.length - instruction.immediate_bytes);
  db(kShortJumpBytes, instruction.immediate_bytes);
  db(kShortJump);
  db(0);
  const Address if_not_taken = here();
  jump(taken);
  land(if_not_taken);
}

void Emitter::push_return_address(Address next) {
  mov(rcx, next);
  push(rcx);
}

void Emitter::direct_call(Address next, Link callee, BlockId block, BlockCount tally) {
  save_rax_and_rcx();
  count_with(rcx, tally);
  mov(rax, callee.target);
  log_call(block);
  push_return_address(next);
  load_rax_and_rcx();
  jump(callee);
}

// ---- Indirect branches. The target is in rax, with the program's rax and rcx saved.

/// `call operand` or `jmp operand` becomes `mov rax, operand`.
void Emitter::load_branch_target(Address source, const Instruction& instruction) {
  if (instruction.is_rip_relative) {
    mov(rax, source + instruction.length + instruction.rip_offset);
  }
  if (instruction.in_fs_segment) {
    putSeg(fs);
  }
  if (instruction.is_rip_relative) {
    mov(rax, qword[rax]);
    return;
  }
  if (instruction.short_addresses) {
    db(kAddressSizePrefix);
  }
  const auto* modrm = pointer_to<const std::uint8_t>(source + instruction.modrm_at);
  db(kWideRex | (instruction.extends_index ? 2 : 0) | (instruction.extends_base ? 1 : 0));
  db(kLoad);
  db(*modrm & ~kModrmRegisterField);
  db(modrm + 1, instruction.length - instruction.modrm_at - 1U);
}

void Emitter::indirect_branch(Address source, const Instruction& instruction, GroupId group,
                              BlockId block, BlockCount tally) {
  const bool returns = instruction.flow == Flow::Return;
  save_rax_and_rcx();
  returns ? pop(rax) : load_branch_target(source, instruction);
  count_with(rcx, tally);
  if (returns) {
    log_call(0);
  } else if (instruction.flow == Flow::IndirectCall) {
    log_call(block);
    push_return_address(source + instruction.length);
  }
  if (returns && instruction.immediate != 0) {
    lea(rsp, ptr[rsp + instruction.immediate]);
  }
  if (group != 0) {
    emit_miss(returns ? ExitKind::Return : ExitKind::Jump, group);
  } else {
    look_up(returns ? Table::Returns : Table::Jumps);
  }
}

/// crc32 is a hash that leaves the flags alone.
void Emitter::look_up(Table table) {
  mov(ecx, 0);
  crc32(rcx, rax);
  movzx(ecx, cx);
  jmp(ptr[(rcx * 8) + address_of(tables_ + (std::to_underlying(table) * kBuckets))]);
}

[[gnu::target("crc32")]] Address& Emitter::bucket(Table table, Address target) {
  return tables_[(std::to_underlying(table) * kBuckets) + (_mm_crc32_u64(0, target) % kBuckets)];
}

/// A bucket is a chain of these comparisons, which ends in the dispatcher.
Address Emitter::table_entry(Table table, Address target) {
  begin(target);
  const Address entry = here();
  mov(rcx, 0 - target);
  lea(rcx, ptr[rcx + rax]);
  const Address if_equal = jump_if_rcx_is_zero();
  jmp(code_at(bucket(table, target)), T_NEAR);
  land(if_equal);
  load_rax_and_rcx();
  return entry;
}

void Emitter::publish(Table table, Address target, Address entry) {
  std::atomic_ref(bucket(table, target)).store(entry, std::memory_order_release);
}

// ---- Other instructions

void Emitter::copy(Address source, const Instruction& instruction) {
  if (instruction.reads_clock) {
    note_clock_read();
  }
  const Address operand = source + instruction.length + instruction.rip_offset;
  const auto distance = static_cast<std::int64_t>(operand - (here() + instruction.length));
  if (!instruction.is_rip_relative) {
    copy_verbatim(source, instruction.length);
  } else if (std::in_range<std::int32_t>(distance)) {
    const Address displacement = here() + instruction.modrm_at + 1;
    copy_verbatim(source, instruction.length);
    write_at(displacement, static_cast<std::int32_t>(distance));
  } else {
    copy_with_far_operand(source, instruction, operand);
    begin(source + instruction.length);
  }
}

/// The operand's address goes into a borrowed register: rsi, rdi or rbp, or with the B bit r14, r15
/// or r13. No instruction with a memory operand uses these implicitly, and it can name only two.
void Emitter::copy_with_far_operand(Address source, const Instruction& instruction,
                                    Address operand) {
  if (instruction.loads_address) {
    mov(Xbyak::Reg64(instruction.register_operand), operand);
    return;
  }
  constexpr std::array kCandidates{Xbyak::Operand::RSI, Xbyak::Operand::RDI, Xbyak::Operand::RBP};
  const int base = *std::ranges::find_if(kCandidates, [&](int candidate) {
    return candidate != instruction.register_operand % 8 &&
           candidate != instruction.vector_register % 8;
  });
  const Xbyak::Reg64 borrowed(base + (instruction.extends_base ? 8 : 0));
  save(borrowed, kRax);
  mov(borrowed, operand);
  begin(source);
  origins_[origin_count_ - 1].borrowed = static_cast<std::uint8_t>(borrowed.getIdx());
  const Address modrm = here() + instruction.modrm_at;
  db(pointer_to<const std::uint8_t>(source), instruction.length);
  write_at<std::uint8_t>(modrm, kModrmBasePlusDisplacement | base |
                                    (*pointer_to<std::uint8_t>(modrm) & kModrmRegisterField));
  write_at<std::int32_t>(modrm + 1, 0);
  load(borrowed, kRax);
}

void Emitter::repeat(Address source, const Instruction& instruction, BlockId repeats) {
  const Address if_none = jump_if_rcx_is_zero();
  save(rcx, kRepeats);
  copy_verbatim(source, instruction.length);
  save_rax_and_rcx();
  not_(rcx);  // Minus rcx, less the one repeat that the block has counted.
  load(rax, kRepeats);
  lea(rcx, ptr[rax + rcx]);
  add_without_flags(kInstructions, rcx, rax);
  if (attribute_) {
    add_without_flags(executions_of(repeats), rcx, rax);
  }
  load_rax_and_rcx();
  land(if_none);
}

/// The dispatcher comes before and after. It picks one of three copies of the instruction, so that
/// a new thread or process knows what it is without reading its parent's state.
void Emitter::kernel_entry(Address source, const Instruction& instruction) {
  constexpr std::size_t kNearJumpBytes = 5;
  const Address first_copy = here() + kNearJumpBytes;
  const Address after = first_copy + (kSystemCallExits.size() * kSystemCallCopyBytes);
  jmp(code_at(exit_stub({source, first_copy, 0, ExitKind::BeforeSystemCall})), T_NEAR);
  for (const ExitKind kind : kSystemCallExits) {
    copy_verbatim(source + instruction.length - 2, 2);  // Without any prefix.
    jmp(code_at(exit_stub({source + instruction.length, after, 0, kind})), T_NEAR);
  }
}

/// The callee follows the calling convention, so the flags and rcx are free after it.
void Emitter::native_call(Address function, BlockId charges) {
  const auto charge = [&] {
    putSeg(fs);
    return qword[Xbyak::RegExp(charge_offset())];
  };
  const Address literal = out_of_line([&] { dq(function); });
  pop(in_thread(kNativeReturn));
  mov(charge(), 0);
  call(ptr[rip + code_at(literal)]);
  if (charges != 0) {
    mov(rcx, charge());
    add(in_thread(kInstructions), rcx);
    add(in_thread(executions_of(charges)), rcx);
  }
  save_rax_and_rcx();
  load(rax, kNativeReturn);
  log_call(0);
  look_up(Table::Returns);
}

}  // namespace driftgate::engine
