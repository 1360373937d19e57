#include "oracle/random_program.h"

#include <xbyak/xbyak.h>
#include <xbyak/xbyak_util.h>

#include <algorithm>
#include <deque>
#include <functional>
#include <random>
#include <ranges>
#include <vector>

namespace driftgate::test {
namespace {

using engine::address_of;
using Xbyak::Label;
using Xbyak::Reg64;
using Xbyak::util::Cpu;

constexpr std::size_t kPage = ProgramImage::kPage;
constexpr int kAnyAccess = PROT_READ | PROT_WRITE | PROT_EXEC;

bool cpu_has(const Cpu::Type& feature) {
  static const Cpu cpu;
  return cpu.has(feature);
}

/// r12 is a checksum of what the other registers and the flags have held on the way.
class Generator : private Xbyak::CodeGenerator {
 public:
  Generator(ProgramImage& image, unsigned seed)
      : CodeGenerator(sizeof image.code + sizeof image.rewritten, &image),
        image_(&image),
        random_(seed) {
    setDefaultJmpNEAR(true);
  }

  void generate() {
    MachineState& state = image_->state;
    std::ranges::generate(state.vectors | std::views::join, std::ref(random_));
    std::ranges::generate(state.memory, std::ref(random_));
    std::ranges::generate(state.registers, std::ref(random_));
    for (auto& version : image_->versions) {
      write_version(version);
    }
    setSize(0);
    Label start;
    jmp(start);
    for (int made = 0; made < 5; ++made) {
      write_function();
    }
    L(start);
    enter();
    statements(60, {.depth = 2});
    leave();
    ::mprotect(&image_->code, sizeof image_->code,
               is_writable_ ? kAnyAccess : PROT_READ | PROT_EXEC);
    ::mprotect(&image_->rewritten, sizeof image_->rewritten, kAnyAccess);
  }

 private:
  struct Context {
    int depth = 0;             ///< How much deeper statements may nest.
    bool in_red_zone = false;  ///< There is data below the stack pointer.
  };

  struct Function {
    Label entry;
    int popped_words = 0;
  };

  static constexpr std::size_t kRewrittenAt = offsetof(ProgramImage, rewritten) + kPage - 24;

  // ---- Choices

  int below(std::size_t limit) { return static_cast<int>(random_() % limit); }
  bool coin() { return below(2) == 0; }

  template <class... Choices>
  void one_of(Choices... choices) {
    int index = below(sizeof...(choices));
    ((index-- == 0 ? choices() : void()), ...);
  }

  Reg64 any_register() {
    const Reg64 reg(below(16));
    return reg == rsp || reg == r12 ? any_register() : reg;
  }

  Reg64 other_than(const Reg64& taken) {
    const Reg64 reg = any_register();
    return reg == taken ? other_than(taken) : reg;
  }

  Xbyak::RegExp at(const void* address) const { return rip + address; }
  Xbyak::RegExp any_memory() { return at(&image_->state.memory.at(std::size_t{2} * below(56))); }

  // ---- The frame

  /// Moves the registers from the image, or to it.
  void transfer(bool load) {
    MachineState& state = image_->state;
    for (int index = 0; index < 16; ++index) {
      const Xbyak::Address place = ptr[at(&state.registers.at(index))];
      if (const Reg64 reg(index); reg != rsp || !load) {
        load ? mov(reg, place) : mov(place, reg);
      }
    }
    for (int index = 0; index < (has_evex_ ? 32 : 16); ++index) {
      const Xbyak::Address place = ptr[at(&state.vectors.at(index))];
      if (has_vex_) {
        const Xbyak::Ymm reg = has_evex_ ? Xbyak::Zmm(index) : Xbyak::Ymm(index);
        load ? vmovups(reg, place) : vmovups(place, reg);
      } else {
        load ? movups(Xbyak::Xmm(index), place) : movups(place, Xbyak::Xmm(index));
      }
    }
  }

  void enter() {
    for (const Reg64& reg : {rbx, rbp, r12, r13, r14, r15}) {
      push(reg);
    }
    mov(ptr[at(&image_->callers_stack)], rsp);
    lea(rsp, ptr[at(image_->stack.end())]);
    constexpr std::uint32_t kNoExceptionYet = 0x1f80;
    image_->state.mxcsr = kNoExceptionYet;
    ldmxcsr(ptr[at(&image_->state.mxcsr)]);
    xor_(eax, eax);
    transfer(true);
  }

  void leave() {
    transfer(false);
    stmxcsr(ptr[at(&image_->state.mxcsr)]);
    pushf();
    pop(qword[at(&image_->state.flags)]);
    mov(rsp, ptr[at(&image_->callers_stack)]);
    for (const Reg64& reg : {r15, r14, r13, r12, rbp, rbx}) {
      pop(reg);
    }
    ret();
  }

  /// It calls only the functions before it.
  void write_function() {
    Function function{.entry = {}, .popped_words = coin() ? 0 : below(2) * below(5000)};
    L(function.entry);
    statements(1 + below(8), {.depth = 2});
    if (function.popped_words == 0 && coin()) {
      rep();
    }
    ret(8 * function.popped_words);
    functions_.push_back(function);
  }

  void write_version(std::array<std::uint8_t, kPage>& version) {
    setSize(kRewrittenAt);
    statements(1 + below(4), {});
    ret();
    version_bytes_.push_back(getSize() - kRewrittenAt);
    std::copy(getCode() + kRewrittenAt, getCurr(), version.begin());
  }

  void statements(int count, Context context) {
    const Context inner{context.depth - 1, context.in_red_zone};
    for (; count > 0; --count) {
      if (context.depth == 0 || coin()) {
        one_of([&] { arithmetic(); }, [&] { arithmetic(); }, [&] { use_flags(); },
               [&] { rip_relative(); }, [&] { vector(); }, [&] { repeat(); });
      } else if (context.in_red_zone || coin()) {
        one_of([&] { branch(inner); }, [&] { branch(inner); }, [&] { jump(); },
               [&] { indirect(false, nullptr); }, [&] { rarity(); }, [&] { sum_registers(); });
      } else {
        one_of([&] { call_function(); }, [&] { call_function(); }, [&] { counted_loop(inner); },
               [&] { red_zone(inner); }, [&] { rewrite(); }, [&] { use_stack(); });
      }
    }
  }

  // ---- Straight code

  void sum(const Xbyak::Operand& value) { crc32(r12, value); }  // It leaves the flags alone.

  void sum_registers() {
    for (int index = 0; index < 16; ++index) {
      sum(Reg64(index));
    }
  }

  void operate(const Xbyak::Operand& to, const auto& from) {
    one_of([&] { add(to, from); }, [&] { sub(to, from); }, [&] { adc(to, from); },
           [&] { sbb(to, from); }, [&] { xor_(to, from); }, [&] { and_(to, from); },
           [&] { or_(to, from); }, [&] { cmp(to, from); });
  }

  void arithmetic() {
    const int bits = 8 << below(4);
    const Xbyak::Reg first = any_register().changeBit(bits);
    const Xbyak::Reg second = any_register().changeBit(bits);
    const Xbyak::Address memory = Xbyak::AddressFrame(bits)[any_memory()];
    const std::uint32_t number = below(bits == 8 ? 100 : 30'000);
    one_of([&] { operate(first, second); }, [&] { operate(first, number); },
           [&] { operate(first, memory); }, [&] { operate(memory, first); },
           [&] { operate(memory, number); }, [&] { test(memory, number); },
           [&] { test(first, second); }, [&] { coin() ? inc(first) : dec(memory); },
           [&] { coin() ? neg(first) : not_(memory); }, [&] { rcl(first, 1); },
           [&] { shl(first, cl); }, [&] { xchg(first, memory); });
  }

  void use_flags() {
    const Reg64 reg = any_register();
    one_of([&] { lahf(), sum(rax); }, [&] { seto(reg.cvt8()), sum(reg); },
           [&] { cmovle(reg, ptr[any_memory()]), sum(reg); }, [&] { cmc(); }, [&] { sahf(); });
  }

  /// With the registers that a translator might borrow, named or implied.
  void rip_relative() {
    const Reg64 reg = any_register();
    const Reg64 other = any_register();
    const Xbyak::RegExp place = any_memory();
    const auto with_idle_base_bit = [&] {
      const std::size_t rex_at = getSize();
      mov(reg, ptr[place]);
      image_byte(rex_at) |= 1U;
    };
    one_of([&] { lea(reg, ptr[place]); }, [&] { lea(reg.cvt32(), ptr[place]); },
           [&] { mov(std::array{ah, ch, dh, bh}.at(below(4)), ptr[place]); },
           [&] { imul(reg, ptr[place], below(1000)); }, [&] { mul(qword[place]); },
           [&] { lock(), xadd(ptr[place], reg); }, [&] { cmpxchg16b(ptr[place]); },
           with_idle_base_bit, [&] { has_vex_ ? andn(reg, other, ptr[place]) : nop(); },
           [&] { has_vex_ ? mulx(reg, other, ptr[place]) : nop(); });
    sum(reg);
  }

  std::uint8_t& image_byte(std::size_t offset) {
    return *engine::pointer_to<std::uint8_t>(address_of(image_) + offset);
  }

  /// Integer operations only, which leave MXCSR as it is.
  void vector() {
    const Xbyak::Address memory = ptr[any_memory()];
    const Xbyak::Xmm narrow(below(16));
    const Xbyak::Ymm wide(below(16));
    const Xbyak::Ymm other(below(16));
    if (has_evex_ && coin()) {
      const Xbyak::Zmm widest(below(32));
      one_of([&] { vpaddd(widest, Xbyak::Zmm(below(32)), memory); },
             [&] { vpternlogd(widest, Xbyak::Zmm(below(32)), ptr_b[any_memory()], 0x96); });
    } else if (has_vex_ && coin()) {
      one_of([&] { vpaddd(wide, other, memory); }, [&] { vpalignr(wide, other, memory, 3); },
             [&] { vpblendvb(wide, other, memory, wide); }, [&] { vmovdqu(memory, wide); });
    } else {
      one_of([&] { paddd(narrow, memory); }, [&] { pshufd(narrow, memory, below(256)); },
             [&] { pinsrq(narrow, any_register(), 1); }, [&] { movdqa(memory, narrow); });
    }
  }

  void repeat() {
    const std::uint64_t* middle = &image_->state.memory.at(64);
    lea(rsi, ptr[at(middle + below(8))]);
    lea(rdi, ptr[at(middle + below(8))]);
    mov(ecx, below(3) == 0 ? 0 : below(24));
    if (coin()) {
      std();
      jump();  // The dispatcher meets the direction flag.
    }
    one_of([&] { rep(), movsb(); }, [&] { rep(), movsq(); }, [&] { rep(), stosw(); },
           [&] { rep(), lodsd(); }, [&] { repe(), cmpsb(); }, [&] { repne(), cmpsq(); },
           [&] { repne(), scasb(); }, [&] { movsd(); });
    cld();
    sum(rcx);
  }

  void use_stack() {
    Label next;
    one_of([&] { push(qword[any_memory()]), pop(qword[any_memory()]); },
           [&] { call(next), L(next), pop(any_register()); },
           [&] { lea(rdx, ptr[rip + next]), push(rdx), ret(), L(next); });
  }

  void red_zone(Context inner) {
    for (int offset = 8; offset <= 128; offset += 8) {
      mov(ptr[rsp - offset], any_register());
    }
    statements(3, {inner.depth + 1, true});
    for (int offset = 8; offset <= 128; offset += 8) {
      sum(qword[rsp - offset]);
    }
  }

  void system_call(int number) {
    mov(eax, number);
    syscall();
    mov(r11d, 0);  // It has the flags, with the stepper's own.
    sum(rcx);
  }

  void rarity() {
    const auto long_block = [&] {
      for (int made = 0; made < 140; ++made) {
        coin() ? use_flags() : nop(1 + below(9));
      }
    };
    const auto across_page_end = [&] {
      Label next;
      jmp(next);
      if (getSize() < sizeof image_->code / 2) {
        setSize(((getSize() + 32) | (kPage - 1)) - below(24));
      }
      L(next);
    };
    one_of([&] { system_call(SYS_getuid); }, long_block, across_page_end, across_page_end);
  }

  // ---- Control flow

  void jump() {
    Label next;
    jmp(next, coin() ? T_SHORT : T_NEAR);
    db(random_(), below(8));  // Never executed, and perhaps no instruction.
    L(next);
  }

  void branch_on_flags(const Label& to, LabelType type) {
    jo(to, type);
    image_byte(getSize() - (type == T_SHORT ? 2 : 5)) += below(16);  // To any condition.
  }

  void branch(Context inner) {
    Label body;
    Label end;
    const auto if_rcx_is_zero = [&] {
      mov(rcx, std::uint64_t{coin() ? 1U : 0U} << (coin() ? 32U : 0U));
      coin() ? jrcxz(body) : jecxz(body);
      jmp(end);
    };
    one_of([&] { branch_on_flags(end, T_NEAR); }, [&] { branch_on_flags(body, T_SHORT), jmp(end); },
           if_rcx_is_zero);
    L(body);
    statements(below(4), inner);
    L(end);
  }

  void counted_loop(Context inner) {
    Label again;
    Label body;
    Label end;
    mov(ecx, 2 + below(2));
    L(body);
    push(rcx);
    statements(1 + below(3), inner);
    pop(rcx);
    one_of([&] { loop(again); }, [&] { loope(again); }, [&] { loopne(again); },
           [&] { dec(ecx), jnz(body); });
    jmp(end, T_SHORT);
    L(again);
    jmp(body);
    L(end);
  }

  /// Calls `callee`, or jumps to the next instruction, through one of the forms of operand.
  void indirect(bool calls, const void* callee) {
    Label next;
    const auto go = [&](const Xbyak::Operand& operand) { calls ? call(operand) : jmp(operand); };
    const Address pointer = address_of(&image_->branch_target);
    const Reg64 base = any_register();
    const Reg64 index = other_than(base);
    calls ? lea(base, ptr[at(callee)]) : lea(base, ptr[rip + next]);
    mov(ptr[at(&image_->branch_target)], base);
    const auto indexed = [&] {
      const std::size_t offset = below(300);
      mov(base, pointer - offset - 24);
      mov(index, 3);
      go(ptr[base + (index * 8) + offset]);
    };
    const auto thread_local_pointer = [&] {
      mov(base, pointer - address_of(__builtin_thread_pointer()));
      putSeg(fs);
      go(ptr[base]);
    };
    const auto on_stack = [&] {
      mov(ptr[rsp - 8], base);
      go(ptr[rsp - 8]);
    };
    const auto short_address = [&] {
      mov(base, pointer | (std::uint64_t{1} << 40U));
      go(ptr[base.cvt32()]);
    };
    one_of([&] { go(base); }, [&] { go(ptr[at(&image_->branch_target)]); }, indexed,
           thread_local_pointer, on_stack,
           [&] { pointer <= INT32_MAX ? short_address() : (putSeg(ds), go(base)); });
    L(next);
  }

  void call_function() {
    if (!functions_.empty()) {
      const Function& function = functions_.at(below(functions_.size()));
      lea(rsp, ptr[rsp - (std::size_t{8} * function.popped_words)]);
      coin() ? call(function.entry) : indirect(true, function.entry.getAddress());
    }
  }

  void protect_rewritten(int access) {
    if (is_never_both_) {
      lea(rdi, ptr[at(&image_->rewritten)]);
      mov(esi, sizeof image_->rewritten);
      mov(edx, access);
      system_call(SYS_mprotect);
    }
  }

  void rewrite() {
    const std::uint8_t* function = getCode() + kRewrittenAt;
    if (const int version = below(version_bytes_.size()); below(4) != 0) {
      protect_rewritten(PROT_READ | PROT_WRITE);
      lea(rsi, ptr[at(&image_->versions.at(version))]);
      lea(rdi, ptr[at(function)]);
      mov(ecx, (version_bytes_.at(version) + 7) / 8);
      rep(), movsq();
      protect_rewritten(PROT_READ | PROT_EXEC);
    }
    // The engine gives up on writable code that overwrites what its own direct branches reach.
    is_writable_ || coin() ? indirect(true, function) : call(function);
  }

  ProgramImage* image_;
  std::mt19937_64 random_;
  bool is_writable_ = below(3) == 0;
  bool is_never_both_ = coin();  ///< The rewritten function is either writable or executable.
  bool has_vex_ = cpu_has(Cpu::tAVX2 | Cpu::tBMI1 | Cpu::tBMI2);
  bool has_evex_ = cpu_has(Cpu::tAVX512F);
  std::deque<Function> functions_;
  std::vector<std::size_t> version_bytes_;
};

}  // namespace

Mapped<ProgramImage> random_program(unsigned seed) {
  // Beside the code cache, as a library is; out of its reach; and at an address of 32 bits.
  constexpr std::array<Address, 3> kPlaces{0, Address{1} << 44U, Address{1} << 30U};
  // The engine takes a file's code for a library's, and other code for a JIT compiler's.
  const bool as_file = seed % 5 != 0;
  auto image = map<ProgramImage>(MAP_PRIVATE, kPlaces.at(seed % kPlaces.size()), as_file);
  Generator(*image, seed).generate();
  return image;
}

}  // namespace driftgate::test
