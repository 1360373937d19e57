#include "worker/count/stepper.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <ucontext.h>

#include <csignal>

#include "core/error.h"

namespace driftgate::worker {

struct Stepper::State {
  std::uintptr_t* trace = nullptr;  ///< Mapped directly, to stay out of the case's heap.
  std::uint64_t budget = 0;
  std::uint64_t steps = 0;
  std::array<AddressRange, 2> skipped{};
  std::uintptr_t return_address = 0;  ///< Of the skipped call that is running.
  bool stepping = false;
  struct sigaction previous{};
};

namespace {

constinit Stepper::State state;

#ifdef __x86_64__

constexpr greg_t kTrapFlag = 0x100;

// A skipped call returns here, and the breakpoint brings the handler back.
extern "C" void driftgate_step_resume();
// Calls run(body, 1) with the trap flag set. In assembly, so that the compiler can neither keep
// data under the pushed flags nor move work across them.
extern "C" void driftgate_step_call(void* body, void (*run)(void*, std::uint64_t));
asm(R"(
  .pushsection .text
  .type driftgate_step_resume, @function
driftgate_step_resume:
  int3
  .size driftgate_step_resume, . - driftgate_step_resume

  .type driftgate_step_call, @function
driftgate_step_call:
  .cfi_startproc
  sub $8, %rsp
  .cfi_adjust_cfa_offset 8
  mov %rsi, %rax
  mov $1, %esi
  pushfq
  orq $0x100, (%rsp)
  popfq
  call *%rax
  pushfq
  andq $~0x100, (%rsp)
  popfq
  add $8, %rsp
  .cfi_adjust_cfa_offset -8
  ret
  .cfi_endproc
  .size driftgate_step_call, . - driftgate_step_call
  .popsection
)");

void on_trap(int /*signal*/, siginfo_t* /*info*/, void* context) {
  greg_t* registers = static_cast<ucontext_t*>(context)->uc_mcontext.gregs;
  const auto resume = reinterpret_cast<std::uintptr_t>(&driftgate_step_resume);
  auto next = static_cast<std::uintptr_t>(registers[REG_RIP]);
  if (next == resume + 1) {
    next = state.return_address;
    registers[REG_RIP] = static_cast<greg_t>(next);
    registers[REG_EFL] |= kTrapFlag;
  }
  if (!state.stepping || state.steps == state.budget) {
    registers[REG_EFL] &= ~kTrapFlag;
  } else if (state.skipped[0].contains(next) || state.skipped[1].contains(next)) {
    // This is the first instruction of a call, so the return address is on top of the stack.
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    auto* top = reinterpret_cast<std::uintptr_t*>(registers[REG_RSP]);
    state.return_address = *top;
    *top = resume;
    registers[REG_EFL] &= ~kTrapFlag;
  } else {
    state.trace[state.steps++] = next;
  }
}

#else

void driftgate_step_call(void* /*body*/, void (* /*run*/)(void*, std::uint64_t)) {
  throw Error("instructions can be stepped only on x86-64");
}

void on_trap(int /*signal*/, siginfo_t* /*info*/, void* /*context*/) {}

#endif

/// Also stops the stepping when the body throws past the code that clears the trap flag.
struct Stepping {
  Stepping() { state.stepping = true; }
  Stepping(const Stepping&) = delete;
  Stepping& operator=(const Stepping&) = delete;
  ~Stepping() { *static_cast<volatile bool*>(&state.stepping) = false; }
};

}  // namespace

Stepper::Stepper(std::uint64_t budget, std::array<AddressRange, 2> skipped) : state_(&state) {
  void* trace = ::mmap(nullptr, budget * sizeof(std::uintptr_t), PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (trace == MAP_FAILED) {
    throw system_failure("cannot map the stepper's trace");
  }
  *state_ = {.trace = static_cast<std::uintptr_t*>(trace), .budget = budget, .skipped = skipped};

  // Dying of SIGTRAP is an expected way to learn that a body cannot be stepped.
  const rlimit no_core{0, 0};
  ::setrlimit(RLIMIT_CORE, &no_core);
  struct sigaction action{};
  action.sa_sigaction = on_trap;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  ::sigaction(SIGTRAP, &action, &state_->previous);
}

Stepper::~Stepper() {
  ::sigaction(SIGTRAP, &state_->previous, nullptr);
  ::munmap(state_->trace, state_->budget * sizeof(std::uintptr_t));
}

std::span<const std::uintptr_t> Stepper::step(detail::Loop loop) {
  const std::uint64_t first = state_->steps;
  const Stepping stepping;
  driftgate_step_call(loop.body, loop.run);
  return {state_->trace + first, state_->trace + state_->steps};
}

bool Stepper::over_budget() const { return state_->steps == state_->budget; }

}  // namespace driftgate::worker
