// The functions that the glibc manual's "Replacing malloc" asks for, and the shim's interface.

#include <pthread.h>
#include <unistd.h>

#include <bit>
#include <cerrno>

#include "worker/shim/arena.h"
#include "worker/shim/bytes.h"
#include "worker/shim/charges.h"
#include "worker/shim/replacements.h"
#include "worker/shim/shim.h"

namespace driftgate::shim {
namespace {

void record(std::size_t size) {
  heap_counts->allocations.fetch_add(1, std::memory_order_relaxed);
  heap_counts->allocated_bytes.fetch_add(size, std::memory_order_relaxed);
}

void* allocate(std::size_t size, std::size_t alignment = 1) {
  void* pointer = arena::allocate(size, alignment);
  if (pointer == nullptr) {
    errno = ENOMEM;
  } else {
    record(size);
  }
  return pointer;
}

std::size_t page_size() { return static_cast<std::size_t>(::getpagesize()); }

Totals totals() { return {heap_counts->allocations, heap_counts->allocated_bytes, charged}; }

[[gnu::constructor]] void install_fork_handlers() {
  ::pthread_atfork(arena::lock, arena::unlock, arena::unlock);
}

}  // namespace

DRIFTGATE_SHIM_EXPORT const Interface driftgate_shim_interface{totals, arena::use_case_heap};

DRIFTGATE_SHIM_EXPORT void* malloc(std::size_t size) noexcept { return allocate(size); }

DRIFTGATE_SHIM_EXPORT void free(void* pointer) noexcept {
  if (pointer != nullptr) {
    arena::release(pointer);
  }
}

DRIFTGATE_SHIM_EXPORT void* calloc(std::size_t count, std::size_t size) noexcept {
  std::size_t bytes = 0;
  void* pointer = allocate(__builtin_mul_overflow(count, size, &bytes) ? SIZE_MAX : bytes);
  if (pointer != nullptr && bytes < arena::kFreshPagesBytes) {
    charge(bytes);
    fill_bytes(pointer, 0, bytes);
  }
  return pointer;
}

/// Counts as an allocation and a copy even when it grows in place, which is a matter of luck.
DRIFTGATE_SHIM_EXPORT void* realloc(void* pointer, std::size_t size) noexcept {
  if (pointer == nullptr) {
    return allocate(size);
  }
  if (size == 0) {
    arena::release(pointer);
    return nullptr;
  }
  const std::size_t old_size = arena::size_of(pointer);
  const std::size_t kept = old_size < size ? old_size : size;
  charge(kept);
  if (arena::resize(pointer, size)) {
    record(size);
    return pointer;
  }
  void* moved = allocate(size);
  if (moved != nullptr) {
    move_bytes(moved, pointer, kept);
    arena::release(pointer);
  }
  return moved;
}

DRIFTGATE_SHIM_EXPORT void* memalign(std::size_t alignment, std::size_t size) noexcept {
  if (alignment > (SIZE_MAX / 2) + 1) {
    errno = EINVAL;
    return nullptr;
  }
  return allocate(size, std::bit_ceil(alignment));
}

DRIFTGATE_SHIM_EXPORT void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
  return memalign(alignment, size);
}

DRIFTGATE_SHIM_EXPORT int posix_memalign(void** out, std::size_t alignment,
                                         std::size_t size) noexcept {
  if (alignment < sizeof(void*) || (alignment & (alignment - 1)) != 0) {
    return EINVAL;
  }
  void* pointer = allocate(size, alignment);
  if (pointer == nullptr) {
    return ENOMEM;
  }
  *out = pointer;
  return 0;
}

DRIFTGATE_SHIM_EXPORT void* valloc(std::size_t size) noexcept {
  return allocate(size, page_size());
}

DRIFTGATE_SHIM_EXPORT void* pvalloc(std::size_t size) noexcept {
  const std::size_t rounded = (size + page_size() - 1) & ~(page_size() - 1);
  return allocate(rounded < size ? SIZE_MAX : rounded, page_size());
}

DRIFTGATE_SHIM_EXPORT std::size_t malloc_usable_size(void* pointer) noexcept {
  return pointer == nullptr ? 0 : arena::size_of(pointer);
}

const Replacement kAllocatorFunctions[] = {DRIFTGATE_REPLACEMENT(malloc),
                                           DRIFTGATE_REPLACEMENT(free),
                                           DRIFTGATE_REPLACEMENT(calloc),
                                           DRIFTGATE_REPLACEMENT(realloc),
                                           DRIFTGATE_REPLACEMENT(memalign),
                                           DRIFTGATE_REPLACEMENT(aligned_alloc),
                                           DRIFTGATE_REPLACEMENT(posix_memalign),
                                           DRIFTGATE_REPLACEMENT(valloc),
                                           DRIFTGATE_REPLACEMENT(pvalloc),
                                           DRIFTGATE_REPLACEMENT(malloc_usable_size),
                                           {}};

}  // namespace driftgate::shim
