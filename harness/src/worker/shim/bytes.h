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

/// How many bytes at the start are equal. It may read all `size` of them.
inline std::size_t common_bytes(const void* left, const void* right, std::size_t size) {
  using Word [[gnu::may_alias, gnu::aligned(1)]] = std::uint64_t;
  const auto* one = static_cast<const unsigned char*>(left);
  const auto* other = static_cast<const unsigned char*>(right);
  std::size_t at = 0;
  while (at + sizeof(Word) <= size &&
         *reinterpret_cast<const Word*>(one + at) == *reinterpret_cast<const Word*>(other + at)) {
    at += sizeof(Word);
  }
  while (at < size && one[at] == other[at]) {
    ++at;
  }
  return at;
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
