#include "worker/engine/dispatcher.h"

#include "worker/engine/cache.h"
#include "worker/engine/signals.h"
#include "worker/engine/system_calls.h"
#include "worker/engine/threads.h"

// The engine is compiled without AVX, so it leaves all but the xmm registers' low halves alone. To
// an unwinder, as when a thread is cancelled, the caller is the program at Exit::target.
asm(R"(
  .pushsection .text
  .globl driftgate_dispatcher
  .hidden driftgate_dispatcher
  .type driftgate_dispatcher, @function
driftgate_dispatcher:
  .cfi_startproc
  .cfi_signal_frame
  .cfi_def_cfa_offset 136
  .cfi_escape 0x16, 16, 5, 0x08, 136, 0x1c, 0x06, 0x06  # rip is **(CFA - 136)
  lea -8(%rsp), %rsp
  .cfi_adjust_cfa_offset 8
  pushfq
  .cfi_adjust_cfa_offset 8
  .irp register, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11, rbx
  push %\register
  .cfi_adjust_cfa_offset 8
  .endr
  .cfi_rel_offset rbx, 0
  mov %rsp, %rbx
  .cfi_def_cfa_register rbx
  sub $256, %rsp
  and $-16, %rsp
  .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
  movaps %xmm\n, 16 * \n(%rsp)
  .endr
  cld
  mov %rbx, %rdi
  call driftgate_dispatch
  .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
  movaps 16 * \n(%rsp), %xmm\n
  .endr
  mov %rbx, %rsp
  .cfi_def_cfa_register rsp
  .irp register, rbx, r11, r10, r9, r8, rdi, rsi, rdx, rcx, rax
  pop %\register
  .cfi_adjust_cfa_offset -8
  .cfi_same_value rbx
  .endr
  popfq
  .cfi_adjust_cfa_offset -8
  ret $136
  .cfi_endproc
  .size driftgate_dispatcher, . - driftgate_dispatcher
  .popsection
)");

namespace driftgate::engine {
namespace {

Address after_indirect_branch(const Exit& exit) {
  const Address target = this_thread().scratch.target;
  if (exit.group != 0) {
    leave_group(exit.group);
  }
  if (is_end_of_handler(target)) {
    return target;
  }
  return exit.kind == ExitKind::Return ? code_to_return_to(target) : code_to_jump_to(target);
}

Address next_address(const Exit& exit, Registers& registers) {
  switch (exit.kind) {
    case ExitKind::Branch:
      return link_branch(exit);
    case ExitKind::Jump:
    case ExitKind::Return:
      return after_indirect_branch(exit);
    case ExitKind::FullCallLog:
      this_thread().replay_log();
      return exit.code;
    case ExitKind::BeforeSystemCall:
      return before_system_call(exit, registers);
    default:
      return after_system_call(exit, registers);
  }
}

}  // namespace

extern "C" [[gnu::used]] void driftgate_dispatch(Registers& registers) {
  registers.next = next_address(*registers.exit, registers);
}

}  // namespace driftgate::engine
