#include "worker/engine/system_calls.h"

#include <asm/prctl.h>
#include <sched.h>

#include <algorithm>
#include <cerrno>
#include <string_view>

#include "worker/engine/cache.h"
#include "worker/engine/signals.h"
#include "worker/engine/threads.h"

namespace driftgate::engine {
namespace {

// ---- Counting

/// False for a call that only looks whether something is ready.
bool may_sleep(long number, const Registers& registers) {
  const auto is_some_time = [](Address time) {
    const auto* parts = pointer_to<const std::int64_t>(time);
    return parts == nullptr || parts[0] != 0 || parts[1] != 0;
  };
  switch (number) {
    case SYS_poll:
      return static_cast<int>(registers.rdx) != 0;
    case SYS_epoll_wait:
    case SYS_epoll_pwait:
      return static_cast<int>(registers.r10) != 0;
    case SYS_ppoll:
      return is_some_time(registers.rdx);
    case kEpollPwait2:
      return is_some_time(registers.r10);
    case SYS_select:
    case SYS_pselect6:
      return is_some_time(registers.r8);
    default:
      return true;
  }
}

/// How often a thread has to wait depends on timing, so a wait is counted only if it has run into
/// its timeout, and so was a sleep. Nor is a call counted that found nothing ready.
bool is_counted(const Scratch& call, long result) {
  switch (call.system_call) {
    case SYS_sched_yield:
    case SYS_restart_syscall:
      return false;
    case SYS_futex:
    case kFutexWaitv:
      return result == -ETIMEDOUT;
    case SYS_poll:
    case SYS_ppoll:
    case SYS_select:
    case SYS_pselect6:
    case SYS_epoll_wait:
    case SYS_epoll_pwait:
    case kEpollPwait2:
      return result == 0 && call.may_sleep;
    default:
      return result != -EINTR && result != -EAGAIN;
  }
}

void count(long number) {
  if (ledger->is_open() && number >= 0 && number < kSystemCalls) {
    ledger->system_calls[number].fetch_add(1, std::memory_order_relaxed);
  }
}

// ---- Code that changes

/// Runs before the call, so that no thread meets old translations of new code, and again after it,
/// in case another thread has read the mappings in between. Returns whether it is such a call.
bool retire_remapped_code(long number, const Registers& registers) {
  const bool replaces = number == SYS_mmap && (registers.r10 & MAP_FIXED) != 0;
  const bool remaps = replaces || number == SYS_munmap || number == SYS_mprotect ||
                      number == SYS_pkey_mprotect || number == SYS_mremap;
  if (remaps) {
    retire_code(registers.rdi, registers.rdi + ((registers.rsi + kPage - 1) & ~(kPage - 1)));
  }
  if (number == SYS_mremap && (registers.r10 & MREMAP_FIXED) != 0) {
    retire_code(registers.r8, registers.r8 + registers.rdx);
  }
  return remaps;
}

// ---- Signal handlers

/// The kernel gets a copy of the action, so the program's handler never runs natively.
void before_sigaction(Scratch& scratch, Registers& registers) {
  const auto signal = static_cast<int>(registers.rdi);
  scratch.own_argument = registers.rsi;
  scratch.earlier_handler = program_handler(signal);
  if (registers.rsi != 0 && owns_this_memory()) {
    scratch.action = *pointer_to<const SignalAction>(registers.rsi);
    wrap(signal, scratch.action);
    registers.rsi = address_of(&scratch.action);
  }
}

// ---- New threads and processes

std::uint64_t clone_flags(long number, const Registers& registers) {
  switch (number) {
    case SYS_vfork:
      return CLONE_VM | CLONE_VFORK;
    case SYS_clone:
      return registers.rdi;
    case kClone3:
      return registers.rdi == 0 ? 0 : *pointer_to<const std::uint64_t>(registers.rdi);
    default:
      return 0;
  }
}

ExitKind before_clone(long number, const Registers& registers) {
  ++ledger->unborn;
  if ((clone_flags(number, registers) & CLONE_VM) != 0) {
    return ExitKind::AfterClone;
  }
  engine_mutex.lock();  // The child must not inherit tables that another thread is changing.
  return ExitKind::AfterFork;
}

void after_clone_in_parent(long number, long child, const Registers& registers) {
  if (child < 0) {
    --ledger->unborn;
  } else if ((clone_flags(number, registers) & CLONE_VFORK) != 0) {
    if (Thread* thread = find_thread(static_cast<int>(child))) {
      detach(*thread);  // The child has left this memory for a new program.
    }
  }
}

// ---- New programs

std::uint64_t& environment_argument(long number, Registers& registers) {
  return number == SYS_execve ? registers.rdx : registers.r10;
}

/// `given`, which sets LD_PRELOAD, with the shim in front of the libraries that it names.
const char* with_shim_first(std::string_view given, std::span<char> room) {
  const std::string_view own = ledger->preload_setting.data();
  if (given.starts_with(own) || own.size() + given.size() >= room.size()) {
    return given.data();  // NOLINT(bugprone-suspicious-stringview-data-usage): it is a C string.
  }
  given.remove_prefix(given.find('=') + 1);
  auto end = std::ranges::copy(own, room.begin()).out;
  *end++ = ' ';
  *std::ranges::copy(given, end).out = '\0';
  return room.data();
}

/// Gives the new program the variables that put it under the engine, whatever else it is given.
void before_exec(Thread& thread, std::uint64_t& environment) {
  const std::array<const char*, 2> own{ledger->preload_setting.data(),
                                       ledger->ledger_setting.data()};
  const auto name_of = [](std::string_view setting) {
    return std::string_view(setting.begin(), std::min(setting.find('='), setting.size()));
  };
  const std::span room(thread.exec_environment);
  std::ranges::copy(own, room.begin());
  std::size_t used = own.size();
  for (const auto* given = pointer_to<const char* const>(environment);
       given != nullptr && *given != nullptr; ++given) {
    if (used + 1 == room.size()) {
      lose_track("a child process has over 8,000 environment variables");
      return;
    }
    if (name_of(*given) == name_of(own[0])) {
      room[0] = with_shim_first(*given, thread.exec_preload);
    } else if (name_of(*given) != name_of(own[1])) {
      room[used++] = *given;
    }
  }
  room[used] = nullptr;
  environment = address_of(room.data());
  if (Slot* slot = ledger->claim_slot(own_process_id())) {
    slot->awaits_program = true;
    slot->thread = own_process_id();
  }
}

}  // namespace

void forget_awaited_program() {
  const int process = own_process_id();
  for (Slot& slot : ledger->used_slots()) {
    if (slot.process == process && slot.awaits_program) {
      slot.thread = 0;
      slot.awaits_program = false;
      slot.process = 0;
    }
  }
}

Address before_system_call(const Exit& exit, Registers& registers) {
  const auto number = static_cast<long>(registers.rax);
  if (number == SYS_arch_prctl && registers.rdi == ARCH_SET_GS) {
    lose_track("the program sets the gs segment, which the counter needs for itself");
  }
  if (has_lost_track()) {
    return exit.target;
  }
  Thread& thread = this_thread();
  thread.replay_log();  // The thread may now sleep until its window has closed.
  thread.scratch.system_call = number;
  thread.scratch.may_sleep = may_sleep(number, registers);
  ExitKind kind = ExitKind::AfterSystemCall;
  switch (number) {
    case SYS_fork:
    case SYS_vfork:
    case SYS_clone:
    case kClone3:
      kind = before_clone(number, registers);
      break;
    case SYS_execve:
    case SYS_execveat:
      count(number);
      thread.scratch.own_argument = environment_argument(number, registers);
      before_exec(thread, environment_argument(number, registers));
      break;
    case SYS_exit:
    case SYS_exit_group:
      count(number);
      detach(thread);
      break;
    case SYS_rt_sigaction:
      before_sigaction(thread.scratch, registers);
      break;
    case SYS_rt_sigreturn:
      resume_under_engine(registers.stack_pointer());
      break;
    default:
      retire_remapped_code(number, registers);
  }
  const auto copy = std::ranges::find(kSystemCallExits, kind) - kSystemCallExits.begin();
  return exit.code + (static_cast<std::size_t>(copy) * kSystemCallCopyBytes);
}

Address after_system_call(const Exit& exit, Registers& registers) {
  const auto result = static_cast<long>(registers.rax);
  registers.rcx = exit.target;
  if (exit.kind == ExitKind::AfterFork) {
    if (result == 0) {
      forget_threads();
    }
    engine_mutex.unlock();
  }
  if (exit.kind != ExitKind::AfterSystemCall && result == 0) {
    const bool attached = attach_thread() != nullptr;
    --ledger->unborn;
    return attached ? exit.code : exit.target;
  }

  const Scratch& scratch = this_thread().scratch;
  const long number = scratch.system_call;
  const bool is_exec = number == SYS_execve || number == SYS_execveat;
  if (!is_exec && is_counted(scratch, result)) {
    count(number);
  }
  if (exit.kind != ExitKind::AfterSystemCall) {
    after_clone_in_parent(number, result, registers);
  } else if (is_exec) {  // It has failed.
    environment_argument(number, registers) = scratch.own_argument;
    forget_awaited_program();
  } else if (number == SYS_rt_sigaction) {
    registers.rsi = scratch.own_argument;
    if (result == 0 && registers.rdx != 0) {
      unwrap(*pointer_to<SignalAction>(registers.rdx), scratch.earlier_handler);
    }
  } else if (retire_remapped_code(number, registers)) {
    return code_to_jump_to(exit.target);  // The thread may be inside a group that is now retired.
  }
  return has_lost_track() ? exit.target : exit.code;
}

}  // namespace driftgate::engine
