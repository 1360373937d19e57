#pragma once

#include <cstddef>

/// An allocator whose addresses depend only on the calls made since `restart`. Thread-safe.
namespace driftgate::shim::arena {

/// `alignment` is a power of two. Null if memory runs out.
void* allocate(std::size_t size, std::size_t alignment);
void release(void* pointer);

/// The size that `pointer` was allocated with.
std::size_t size_of(const void* pointer);

/// Changes that size in place, if the block has the room.
bool resize(void* pointer, std::size_t size);

/// Moves to a new region. Older blocks stay valid, and are not reused once released.
void restart();

/// For fork handlers: a child must not inherit a lock that another thread holds.
void lock();
void unlock();

}  // namespace driftgate::shim::arena
