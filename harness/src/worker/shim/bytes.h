#pragma once

#include <cstddef>
#include <cstdint>

// The shim's own loops over memory. It cannot call glibc's, which use registers that the engine
// does not save, and which Callgrind would count.
namespace driftgate::shim {

using Chunk [[gnu::vector_size(16), gnu::may_alias, gnu::aligned(1)]] = unsigned char;

/// The ranges may overlap.
inline void move_bytes(void* destination, const void* source, std::size_t size) {
  auto* to = static_cast<unsigned char*>(destination);
  const auto* from = static_cast<const unsigned char*>(source);
  const auto move_chunk = [&](std::size_t at) {
    *reinterpret_cast<Chunk*>(to + at) = *reinterpret_cast<const Chunk*>(from + at);
  };
  if (reinterpret_cast<std::uintptr_t>(to) - reinterpret_cast<std::uintptr_t>(from) >= size) {
    std::size_t at = 0;
    for (; at + sizeof(Chunk) <= size; at += sizeof(Chunk)) {
      move_chunk(at);
    }
    for (; at < size; ++at) {
      to[at] = from[at];
    }
  } else {
    for (; size >= sizeof(Chunk); size -= sizeof(Chunk)) {
      move_chunk(size - sizeof(Chunk));
    }
    for (; size > 0; --size) {
      to[size - 1] = from[size - 1];
    }
  }
}

/// Reads all `size` bytes of both.
inline bool are_equal(const void* left, const void* right, std::size_t size) {
  using Words [[gnu::vector_size(16), gnu::may_alias, gnu::aligned(1)]] = std::uint64_t;
  const auto* one = static_cast<const unsigned char*>(left);
  const auto* other = static_cast<const unsigned char*>(right);
  const auto difference_at = [&](std::size_t at) {
    return *reinterpret_cast<const Words*>(one + at) ^ *reinterpret_cast<const Words*>(other + at);
  };
  Words differences{};
  if (size < sizeof(Words)) {
    for (std::size_t at = 0; at < size; ++at) {
      differences[0] |= static_cast<std::uint64_t>(one[at] ^ other[at]);
    }
  } else {
    differences = difference_at(size - sizeof(Words));
  }
#pragma GCC unroll 4
  for (std::size_t at = 0; at + sizeof(Words) < size; at += sizeof(Words)) {
    differences |= difference_at(at);
  }
  return (differences[0] | differences[1]) == 0;
}

inline void fill_bytes(void* destination, unsigned char value, std::size_t size) {
  auto* to = static_cast<unsigned char*>(destination);
  const Chunk chunk = Chunk{} + value;
  std::size_t at = 0;
  for (; at + sizeof(Chunk) <= size; at += sizeof(Chunk)) {
    *reinterpret_cast<Chunk*>(to + at) = chunk;
  }
  for (; at < size; ++at) {
    to[at] = value;
  }
}

}  // namespace driftgate::shim
