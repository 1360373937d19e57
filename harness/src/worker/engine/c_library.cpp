#include "worker/engine/c_library.h"

#include <dlfcn.h>
#include <link.h>

#include <array>

#include "worker/engine/decoder.h"
#include "worker/engine/kernel.h"
#include "worker/shim/replacements.h"

namespace driftgate::engine {
namespace {

constinit std::array<Substitute, 64> substitutes{};

/// Visits each replaced function whose original is the C library's. Another library's, such as an
/// allocator's, is left alone.
template <class Visit>
void for_each_original(const shim::Replacement* list, Visit visit) {
  const auto file_of = [](const void* function) {
    Dl_info info{};
    ::dladdr(function, &info);
    return info.dli_fbase;
  };
  const void* library = file_of(::dlsym(RTLD_NEXT, "gnu_get_libc_version"));
  for (; list->name != nullptr; ++list) {
    if (const void* original = ::dlsym(RTLD_NEXT, list->name);
        original != nullptr && file_of(original) == library) {
      visit(Substitute{address_of(original), address_of(list->function)});
    }
  }
}

/// Where an object's PLT goes for a symbol that is not bound yet: the third word of its GOT.
Address lazy_binding_trampoline() {
  for (const link_map* object = _r_debug.r_map; object != nullptr; object = object->l_next) {
    for (const Elf64_Dyn* entry = object->l_ld; entry != nullptr && entry->d_tag != DT_NULL;
         ++entry) {
      if (entry->d_tag == DT_PLTGOT && entry->d_un.d_ptr > object->l_addr) {
        if (const Address trampoline = pointer_to<Address>(entry->d_un.d_ptr)[2]) {
          return trampoline;
        }
      }
    }
  }
  return 0;
}

/// The trampoline saves the registers, and then calls the function that does the look-up.
Address symbol_look_up() {
  for (Address at = lazy_binding_trampoline(); at != 0;) {
    const Instruction instruction = decode(pointer_to<const std::uint8_t>(at));
    at += instruction.length;
    if (instruction.length == 0 || instruction.flow != Flow::Next) {
      return instruction.flow == Flow::Call ? at + instruction.immediate : 0;
    }
  }
  return 0;
}

}  // namespace

void divert_allocator() {
  struct [[gnu::packed]] Jump {
    std::array<std::uint8_t, 2> move_to_rax{0x48, 0xb8};
    Address target = 0;
    std::array<std::uint8_t, 2> jump_to_rax{0xff, 0xe0};
  };
  for_each_original(shim::kAllocatorFunctions, [](const Substitute& found) {
    const Address page = found.function & ~(kPage - 1);
    const std::size_t bytes = found.function + sizeof(Jump) - page;
    if (system_call(SYS_mprotect, page, bytes, PROT_READ | PROT_WRITE | PROT_EXEC) == 0) {
      *pointer_to<Jump>(found.function) = {.target = found.replacement};
      system_call(SYS_mprotect, page, bytes, PROT_READ | PROT_EXEC);
    }
  });
}

std::span<const Substitute> library_substitutes() {
  std::size_t count = 0;
  for_each_original(shim::kStringFunctions,
                    [&](const Substitute& found) { substitutes[count++] = found; });
  if (const Address look_up = symbol_look_up(); look_up != 0) {
    substitutes[count++] = {look_up, look_up};
  }
  return std::span(substitutes).first(count);
}

}  // namespace driftgate::engine
