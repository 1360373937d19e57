#include "worker/count/stepper.h"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <ucontext.h>

#include <algorithm>
#include <csignal>
#include <utility>

#include "core/error.h"

namespace driftgate::worker {

namespace {

/// What the signal handler works on.
struct State {
  Step* trace = nullptr;  ///< Mapped directly, to stay out of the case's heap.
  std::uint64_t capacity = 0;
  std::uint64_t steps = 0;
  std::uint64_t limit = 0;
  const Stepper::Options* options = nullptr;
  std::uintptr_t return_address = 0;  ///< Of the skipped call that is running.
  bool in_shim = false;
  std::uint64_t charged_on_entry = 0;
  std::uint64_t charged = 0;
  bool stepping = false;
  struct sigaction previous{};
};
constinit State state;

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
  const Stepper::Options& options = *state.options;
  const auto resume = reinterpret_cast<std::uintptr_t>(&driftgate_step_resume);
  const auto stack = static_cast<std::uintptr_t>(registers[REG_RSP]);
  auto next = static_cast<std::uintptr_t>(registers[REG_RIP]);
  if (next == resume + 1) {
    next = state.return_address;
    registers[REG_RIP] = static_cast<greg_t>(next);
    registers[REG_EFL] |= kTrapFlag;
    state.charged += state.in_shim ? options.charged() - state.charged_on_entry : 0;
  }
  const auto holds_next = [&](const AddressRange& range) { return range.contains(next); };
  if (!state.stepping || state.steps == state.limit) {
    registers[REG_EFL] &= ~kTrapFlag;
  } else if (holds_next(options.shim) || std::ranges::any_of(options.skipped, holds_next)) {
    // This is the first instruction of a call, so the return address is on top of the stack.
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    state.return_address = std::exchange(*reinterpret_cast<std::uintptr_t*>(stack), resume);
    state.in_shim = holds_next(options.shim);
    state.charged_on_entry = options.charged();
    registers[REG_EFL] &= ~kTrapFlag;
  } else {
    state.trace[state.steps++] = {next, stack};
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

Stepper::Stepper(Options options) : options_(std::move(options)) {
  void* trace = ::mmap(nullptr, options_.capacity * sizeof(Step), PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (trace == MAP_FAILED) {
    throw system_failure("cannot map the stepper's trace");
  }
  state = {.trace = static_cast<Step*>(trace), .capacity = options_.capacity, .options = &options_};

  // A child inherits the trap flag, and its steps would be lost with it.
  [[maybe_unused]] static const int once =
      ::pthread_atfork(nullptr, nullptr, [] { state.stepping = false; });

  // Dying of SIGTRAP is an expected way to learn that a body cannot be stepped.
  const rlimit no_core{0, 0};
  ::setrlimit(RLIMIT_CORE, &no_core);
  struct sigaction action{};
  action.sa_sigaction = on_trap;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  ::sigaction(SIGTRAP, &action, &state.previous);
}

Stepper::~Stepper() {
  ::sigaction(SIGTRAP, &state.previous, nullptr);
  ::munmap(state.trace, state.capacity * sizeof(Step));
}

SteppedCall Stepper::step(detail::Loop loop, std::uint64_t most) {
  const std::uint64_t first = state.steps;
  state.limit = std::min(first + most, options_.capacity);
  state.charged = 0;
  const Stepping stepping;
  driftgate_step_call(loop.body, loop.run);
  return {
      {state.trace + first, state.trace + state.steps}, state.charged, state.steps == state.limit};
}

void add_sites(const SteppedCall& call, std::int64_t weight,
               std::map<std::uintptr_t, SiteCount>& sites) {
  constexpr std::uintptr_t kLongestInstruction = 15;
  std::vector<std::size_t> entries;  // The first step of each call that has not returned.
  std::map<std::uintptr_t, int> depth;
  const auto leave = [&](std::size_t now) {
    // A recursive call is part of the outer one from the same place.
    if (const std::uintptr_t site = call.steps[entries.back() - 1].address; --depth[site] == 0) {
      sites[site].called += weight * static_cast<std::int64_t>(now - entries.back());
    }
    entries.pop_back();
  };
  for (std::size_t i = 0; i < call.steps.size(); ++i) {
    const Step& step = call.steps[i];
    while (!entries.empty() && step.stack > call.steps[entries.back()].stack) {
      leave(i);
    }
    // Only a call both pushes a word and jumps.
    if (i > 0 && step.stack + sizeof(void*) == call.steps[i - 1].stack &&
        step.address - call.steps[i - 1].address > kLongestInstruction) {
      entries.push_back(i);
      ++depth[call.steps[i - 1].address];
    }
    sites[step.address].own += weight;
  }
  while (!entries.empty()) {
    leave(call.steps.size());
  }
}

}  // namespace driftgate::worker
