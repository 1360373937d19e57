#include "oracle/stepper.h"

#include <link.h>
#include <sys/auxv.h>
#include <ucontext.h>

#include <csignal>
#include <map>
#include <span>

#include "oracle/preloaded.h"
#include "worker/engine/kernel.h"

extern "C" {
void driftgate_start_stepping(driftgate::engine::Scope);
/// The handler stops when it sees this address.
void driftgate_stop_stepping(std::int64_t);
/// A function that is stepped over returns here.
void driftgate_resume_stepping();
}
asm(R"(
  .pushsection .text
driftgate_start_stepping:
  pushfq
  orq $0x100, (%rsp)
  popfq  # The first trap comes after the next instruction.
  ret
driftgate_stop_stepping:
  ret
driftgate_resume_stepping:
  int3
  ud2
  .popsection
)");

namespace driftgate::test {
namespace {

using engine::address_of;
using engine::pointer_to;

constexpr greg_t kTrapFlag = 0x100;

constexpr std::array kStringRoutines{
    "memmove",   "memcpy",  "mempcpy", "memset",  "memcmp",  "__memcmpeq", "memchr",
    "rawmemchr", "memrchr", "strlen",  "strnlen", "strcmp",  "strncmp",    "strchrnul",
    "strchr",    "strrchr", "stpcpy",  "strcpy",  "stpncpy", "strncpy",    "strcat",
    "strncat",   "strspn",  "strcspn", "strpbrk", "strstr",  "wcslen",     "getenv"};

struct State {
  Trace* trace = nullptr;
  shim::Totals (*shim_totals)() = nullptr;
  Range shim;
  Range vdso;
  std::map<Address, Address> replacements;
  Address return_address = 0;  ///< Of the function that is being stepped over.
  std::uint64_t charged_before = 0;
  Address after_system_call = 0;  ///< Unless the last instruction was none.
} state;

Range segment_with(Address address) {
  Range found{address, address};
  ::dl_iterate_phdr(
      [](dl_phdr_info* object, std::size_t /*size*/, void* erased) {
        Range& wanted = *static_cast<Range*>(erased);
        for (const Elf64_Phdr& header : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
          const Address begin = object->dlpi_addr + header.p_vaddr;
          if (const Range range{begin, begin + header.p_memsz};
              header.p_type == PT_LOAD && range.contains(wanted.begin)) {
            wanted = range;
            return 1;
          }
        }
        return 0;
      },
      &found);
  return found;
}

void count(Address address, std::int64_t executions = 1) {
  state.trace->add(address, executions);
  state.trace->total += executions;
}

bool is_system_call(Address address) {
  const auto* code = pointer_to<const std::uint8_t>(address);
  return code[0] == 0x0f && code[1] == 0x05;
}

/// Counts the instruction that is about to be executed. A rep prefix traps after each repeat.
void on_trap(int /*signal*/, siginfo_t* /*info*/, void* context) {
  greg_t* registers = static_cast<ucontext_t*>(context)->uc_mcontext.gregs;
  Address next = address_of(registers[REG_RIP]);
  if (next == address_of(&driftgate_resume_stepping) + 1) {
    next = state.return_address;
    count(Trace::kCharges,
          static_cast<std::int64_t>(state.shim_totals().charged - state.charged_before));
  }
  // No trap comes between a system call and the instruction after it.
  if (const Address missed = std::exchange(state.after_system_call, 0);
      missed != 0 && missed != next) {
    count(missed);
  }
  if (const auto found = state.replacements.find(next); found != state.replacements.end()) {
    next = found->second;
  }
  registers[REG_RIP] = static_cast<greg_t>(next);
  registers[REG_EFL] &= ~kTrapFlag;
  if (state.shim.contains(next) || state.vdso.contains(next)) {
    state.return_address = std::exchange(*pointer_to<Address>(address_of(registers[REG_RSP])),
                                         address_of(&driftgate_resume_stepping));
    state.charged_before = state.shim_totals().charged;
  } else if (next != address_of(&driftgate_stop_stepping)) {
    count(next);
    state.after_system_call = is_system_call(next) ? next + 2 : 0;
    registers[REG_EFL] |= kTrapFlag;
  }
}

void prepare(Trace& trace) {
  state.trace = &trace;
  state.shim_totals = real_shim().totals;
  state.shim = segment_with(address_of(state.shim_totals));
  state.vdso = segment_with(::getauxval(AT_SYSINFO_EHDR));
  void* library = ::dlopen("libc.so.6", RTLD_LAZY | RTLD_NOLOAD);
  for (const char* name : kStringRoutines) {
    state.replacements.emplace(address_of(::dlsym(library, name)),
                               address_of(::dlsym(RTLD_NEXT, name)));
  }
  struct sigaction action{};
  action.sa_sigaction = on_trap;
  action.sa_flags = SA_SIGINFO;
  ::sigaction(SIGTRAP, &action, nullptr);
}

}  // namespace

Method stepping() {
  return {prepare, driftgate_start_stepping, driftgate_stop_stepping, [](Trace& /*trace*/) {}};
}

}  // namespace driftgate::test
