#pragma once

#include <cstddef>

/// A thread-safe allocator with two heaps. The addresses in each depend only on the calls made
/// while it was in use.
namespace driftgate::shim::arena {

/// An allocation of this size gets untouched pages, which are zero and cost nothing until they are
/// used. glibc does the same from 32 MiB.
inline constexpr std::size_t kFreshPagesBytes = std::size_t{32} << 20U;

/// `alignment` is a power of two. Null if memory runs out.
void* allocate(std::size_t size, std::size_t alignment);
void release(void* pointer);

/// The size that `pointer` was allocated with.
std::size_t size_of(const void* pointer);

/// Changes that size in place, if the block has the room.
bool resize(void* pointer, std::size_t size);

/// Chooses the heap for later allocations. A block always returns to its own.
void use_case_heap(bool use);

/// For fork handlers: a child must not inherit a lock that another thread holds.
void lock();
void unlock();

}  // namespace driftgate::shim::arena
