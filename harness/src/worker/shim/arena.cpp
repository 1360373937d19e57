#include "worker/shim/arena.h"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstdint>

#include "worker/shim/system_call.h"

namespace driftgate::shim::arena {
namespace {

// Regions lie where neither the kernel nor Valgrind puts mappings of its own accord. The address
// is only a hint: if it is taken, counts that depend on addresses show up as noisy.
constexpr std::uintptr_t kFirstRegion = std::uintptr_t{0x20} << 40U;
constexpr std::uintptr_t kRegionBytes = std::uintptr_t{1} << 40U;
constexpr std::size_t kChunkBytes = std::size_t{64} << 20U;
constexpr std::size_t kSmallBytes = 1024;
constexpr std::size_t kGranule = 16;

/// Lies just below each pointer that is handed out.
struct Header {
  std::uint64_t size : 48;
  std::uint64_t size_class : 8;
  std::uint64_t heap : 8;
  std::uint64_t offset;  ///< From the start of the block to the pointer.
};
static_assert(sizeof(Header) == kGranule);

/// Steps of 16 bytes up to 1 KiB, then four steps for each doubling.
constexpr std::size_t class_of(std::size_t bytes) {
  if (bytes <= kSmallBytes) {
    return (bytes - 1) / kGranule;
  }
  const auto shift = static_cast<std::size_t>(std::bit_width(bytes - 1)) - 3;
  return (kSmallBytes / kGranule) + ((shift - 8) * 4) + ((bytes - 1) >> shift) - 4;
}

constexpr std::size_t bytes_of(std::size_t size_class) {
  if (size_class < kSmallBytes / kGranule) {
    return (size_class + 1) * kGranule;
  }
  const std::size_t step = size_class - (kSmallBytes / kGranule);
  return ((step % 4) + 5) << ((step / 4) + 8);
}
static_assert(bytes_of(class_of(1024)) == 1024 && bytes_of(class_of(1025)) == 1280 &&
              bytes_of(class_of(2048)) == 2048 && bytes_of(class_of(2049)) == 2560);

constexpr std::size_t round_up(std::size_t value, std::size_t multiple) {
  return (value + multiple - 1) & ~(multiple - 1);
}

struct FreeBlock {
  FreeBlock* next;
};

struct Heap {
  std::uintptr_t next_mapping;
  char* unused = nullptr;
  std::size_t unused_bytes = 0;
  std::array<FreeBlock*, class_of(2 * kRegionBytes) + 1> free{};
};

constinit std::array<Heap, 2> heaps{Heap{kFirstRegion}, Heap{kFirstRegion + kRegionBytes}};
constinit std::uint8_t current = 0;
constinit std::atomic_flag busy;

struct Guard {
  Guard() { lock(); }
  Guard(const Guard&) = delete;
  Guard& operator=(const Guard&) = delete;
  ~Guard() { unlock(); }
};

/// Null if memory runs out.
char* fresh_pages(std::uintptr_t address, std::size_t bytes, int flags) {
  const long memory = system_call(SYS_mmap, address, bytes, PROT_READ | PROT_WRITE,
                                  MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
  return memory < 0 ? nullptr : pointer_to<char>(address_of(memory));
}

char* map(Heap& heap, std::size_t bytes) {
  char* memory = fresh_pages(heap.next_mapping, bytes, 0);
  heap.next_mapping += memory == nullptr ? 0 : round_up(bytes, kPage);
  return memory;
}

char* take_block(Heap& heap, std::size_t size_class) {
  if (FreeBlock* block = heap.free[size_class]) {
    heap.free[size_class] = block->next;
    return reinterpret_cast<char*>(block);
  }
  const std::size_t bytes = bytes_of(size_class);
  if (bytes >= kFreshPagesBytes) {
    return map(heap, bytes);
  }
  if (bytes > heap.unused_bytes) {
    char* chunk = map(heap, kChunkBytes);
    if (chunk == nullptr) {
      return nullptr;
    }
    heap.unused = chunk;
    heap.unused_bytes = kChunkBytes;
  }
  char* block = heap.unused;
  heap.unused += bytes;
  heap.unused_bytes -= bytes;
  return block;
}

Header& header_of(void* pointer) { return *(static_cast<Header*>(pointer) - 1); }

}  // namespace

void lock() {
  while (busy.test_and_set(std::memory_order_acquire)) {
    system_call(SYS_sched_yield);
  }
}

void unlock() { busy.clear(std::memory_order_release); }

void* allocate(std::size_t size, std::size_t alignment) {
  if (size >= kRegionBytes || alignment >= kRegionBytes) {
    return nullptr;
  }
  alignment = std::max(alignment, kGranule);
  const std::size_t size_class = class_of(std::max<std::size_t>(size, 1) + alignment);
  const Guard guard;
  char* block = take_block(heaps[current], size_class);
  if (block == nullptr) {
    return nullptr;
  }
  const auto start = reinterpret_cast<std::uintptr_t>(block);
  const std::size_t offset = round_up(start + sizeof(Header), alignment) - start;
  header_of(block + offset) = {size, size_class, current, offset};
  return block + offset;
}

void release(void* pointer) {
  const Header header = header_of(pointer);
  char* start = static_cast<char*>(pointer) - header.offset;
  if (const std::size_t bytes = bytes_of(header.size_class);
      bytes >= kFreshPagesBytes && fresh_pages(address_of(start), bytes, MAP_FIXED) == nullptr) {
    return;
  }
  const Guard guard;
  auto* block = reinterpret_cast<FreeBlock*>(start);
  FreeBlock*& first = heaps[header.heap].free[header.size_class];
  block->next = first;
  first = block;
}

std::size_t size_of(const void* pointer) { return (static_cast<const Header*>(pointer) - 1)->size; }

bool resize(void* pointer, std::size_t size) {
  Header& header = header_of(pointer);
  if (size > bytes_of(header.size_class) - header.offset) {
    return false;
  }
  header.size = size;
  return true;
}

void use_case_heap(bool use) {
  const Guard guard;
  current = use ? 1 : 0;
}

}  // namespace driftgate::shim::arena
