#include "worker/engine/signals.h"

#include <ucontext.h>
#include <unistd.h>

#include <algorithm>
#include <mutex>

#include "worker/engine/cache.h"
#include "worker/engine/regions.h"
#include "worker/engine/tasks.h"
#include "worker/engine/threads.h"

extern "C" {
/// Calls `code` with a handler's three arguments.
void driftgate_call_handler(int signal, siginfo_t* info, void* context,
                            driftgate::engine::Address code);
void driftgate_end_of_handler();
void driftgate_return_from_signal();
}
asm(R"(
  .pushsection .text
  .type driftgate_call_handler, @function
driftgate_call_handler:
  .cfi_startproc
  sub $8, %rsp
  .cfi_adjust_cfa_offset 8
  call *%rcx
driftgate_end_of_handler:
  add $8, %rsp
  .cfi_adjust_cfa_offset -8
  ret
  .cfi_endproc
  .size driftgate_call_handler, . - driftgate_call_handler

driftgate_return_from_signal:
  mov $15, %eax  # rt_sigreturn
  syscall
  .popsection
)");

namespace driftgate::engine {
namespace {

constexpr int kLastSignal = 64;
/// glibc's own, for setuid. It lets no thread block it.
constexpr int kAdoptionSignal = 33;
constexpr std::uint64_t kHasRestorer = 0x04000000;

constinit std::array<std::atomic<Address>, kLastSignal + 1> handlers{};

long exchange_action(int signal, const SignalAction* wanted, SignalAction* before) {
  return system_call(SYS_rt_sigaction, signal, wanted, before, sizeof(SignalAction::mask));
}

greg_t& instruction_pointer(void* context) {
  return static_cast<ucontext_t*>(context)->uc_mcontext.gregs[REG_RIP];
}

/// By its number in an instruction. Null for 0: rax is never borrowed for an operand.
greg_t* saved_register(void* context, int number) {
  constexpr std::array kByNumber{REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP,
                                 REG_RSI, REG_RDI, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                 REG_R12, REG_R13, REG_R14, REG_R15};
  return number == 0 ? nullptr
                     : &static_cast<ucontext_t*>(context)->uc_mcontext.gregs[kByNumber[number]];
}

/// Makes the interrupted thread go on under the engine, at the address that `context` has.
void redirect(Thread& thread, void* context) {
  thread.scratch.target =
      address_of(std::exchange(instruction_pointer(context), static_cast<greg_t>(resume_code())));
}

/// Runs the program's handler under the engine. The interrupted code may be halfway through one of
/// the engine's sequences, so it gets back all that it had.
void run_handler(Thread& thread, int signal, siginfo_t* info, void* context) {
  const Scratch scratch = thread.scratch;
  const std::uint64_t instructions = thread.slot.instructions;
  const std::uint64_t charged = shim::charged_here;
  thread.replay_log();
  thread.scratch.target = handlers[signal];
  driftgate_call_handler(signal, info, context, resume_code());
  thread.replay_log();
  if (&thread == &this_thread()) {  // Not in a process that the handler has forked.
    thread.slot.in_signal_handlers +=
        std::exchange(thread.slot.instructions, instructions) - instructions;
  }
  this_thread().scratch = scratch;
  shim::charged_here = charged;
}

void on_signal(int signal, siginfo_t* info, void* context) {
  Thread* thread = has_lost_track() ? nullptr : find_thread(own_thread_id());
  if (thread == nullptr) {
    driftgate_call_handler(signal, info, context, handlers[signal]);
    return;
  }
  greg_t& next = instruction_pointer(context);
  const Address interrupted = address_of(next);
  const Address source = is_in_cache(interrupted) ? source_of(interrupted) : 0;
  const Address shown = source != 0 ? source : interrupted;
  next = static_cast<greg_t>(shown);
  if ((signal == SIGILL || signal == SIGFPE) && address_of(info->si_addr) == interrupted) {
    info->si_addr = pointer_to<void>(shown);
  }
  const bool jumped_nowhere = std::exchange(thread->bad_target, 0) == interrupted;
  greg_t* borrowed = saved_register(context, source != 0 ? register_borrowed_at(interrupted) : 0);
  const greg_t operand =
      borrowed == nullptr ? 0 : std::exchange(*borrowed, static_cast<greg_t>(thread->scratch.rax));

  run_handler(*thread, signal, info, context);

  if (jumped_nowhere || address_of(next) != shown) {
    redirect(this_thread(), context);
  } else {
    next = static_cast<greg_t>(interrupted);
    if (borrowed != nullptr) {
      this_thread().scratch.rax = static_cast<std::uint64_t>(std::exchange(*borrowed, operand));
    }
  }
}

void on_adoption(int /*signal*/, siginfo_t* /*info*/, void* context) {
  if (find_thread(own_thread_id()) != nullptr) {
    return;
  }
  {
    // Such a function is only ever entered from its start. The thread is asked again.
    const std::scoped_lock lock(engine_mutex);
    if (runs_natively(code_kind_at(address_of(instruction_pointer(context))))) {
      return;
    }
  }
  if (Thread* thread = attach_thread()) {
    redirect(*thread, context);
  }
}

/// As from sigqueue, which glibc's own handler ignores if it comes too late for ours.
void ask_to_join(int thread) {
  siginfo_t info{};
  info.si_code = SI_QUEUE;
  system_call(SYS_rt_tgsigqueueinfo, own_process_id(), thread, kAdoptionSignal, &info);
}

template <class Visit>
void for_each_native_thread(Visit visit) {
  for_each_thread([&](int thread) {
    if (find_thread(thread) == nullptr && !belongs_to_driver(thread) && !has_ended(thread)) {
      visit(thread);
    }
  });
}

}  // namespace

Address program_handler(int signal) {
  return signal >= 1 && signal <= kLastSignal ? handlers[signal].load() : 0;
}

void wrap(int signal, SignalAction& action) {
  const bool is_function =
      action.handler != address_of(SIG_DFL) && action.handler != address_of(SIG_IGN);
  if (is_function && action.handler != address_of(&on_signal) && signal >= 1 &&
      signal <= kLastSignal) {
    handlers[signal] = std::exchange(action.handler, address_of(&on_signal));
  }
}

void wrap_all_handlers() {
  for (int signal = 1; signal <= kLastSignal; ++signal) {
    SignalAction action{};
    exchange_action(signal, nullptr, &action);
    wrap(signal, action);
    if (action.handler == address_of(&on_signal)) {
      exchange_action(signal, &action, nullptr);
    }
  }
}

void unwrap(SignalAction& action, Address handler) {
  action.handler = action.handler == address_of(&on_signal) ? handler : action.handler;
}

bool is_end_of_handler(Address address) { return address == address_of(&driftgate_end_of_handler); }

void resume_under_engine(Address signal_frame) {
  void* context = pointer_to<void>(signal_frame);
  if (!is_in_cache(address_of(instruction_pointer(context)))) {
    redirect(this_thread(), context);
  }
}

void adopt_threads(void (*on_refusal)(int thread)) {
  constexpr int kRounds = 100;
  const SignalAction adoption{address_of(&on_adoption), SA_SIGINFO | SA_RESTART | kHasRestorer,
                              address_of(&driftgate_return_from_signal), UINT64_MAX};
  SignalAction before{};
  exchange_action(kAdoptionSignal, &adoption, &before);
  bool any_left = true;
  // The pauses grow, to half a second in all: on a busy machine a thread waits long for a core.
  for (int round = 0; any_left && round < kRounds && !has_lost_track(); ++round) {
    any_left = false;
    for_each_native_thread([&](int thread) {
      ask_to_join(thread);
      any_left = true;
    });
    ::usleep(any_left ? 100U * (round + 1) : 0);
  }
  if (any_left) {
    for_each_native_thread(on_refusal);
  }
  if (SignalAction now{}; exchange_action(kAdoptionSignal, nullptr, &now) == 0 &&
                          now.handler == adoption.handler &&
                          (!any_left || before.handler != address_of(SIG_DFL))) {
    exchange_action(kAdoptionSignal, &before, nullptr);
  }
}

}  // namespace driftgate::engine
