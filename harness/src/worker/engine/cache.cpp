#include "worker/engine/cache.h"

#include <algorithm>
#include <mutex>

#include "worker/engine/address_map.h"
#include "worker/engine/emitter.h"
#include "worker/engine/regions.h"
#include "worker/shim/bytes.h"

namespace driftgate::engine {
namespace {

constexpr std::size_t kLongestBlock = 128;

struct Group {
  BlockId first;
  BlockId last;
  CodeKind kind;
  bool is_retired;
};

struct Tables {
  AddressMap by_address;  ///< A group's entry point is also under group 0.
  AddressMap by_page;     ///< The newest block that starts in each page.
  std::atomic<BlockId> last_block;
  GroupId last_group;
  std::uint32_t saved_size;
  std::array<Block, kMaxBlocks> blocks;
  std::array<Group, kMaxBlocks> groups;
  std::array<std::uint8_t, std::size_t{32} << 20U> saved;
};

constinit Tables* tables = nullptr;
constinit Emitter* emitter = nullptr;
constinit std::span<const Substitute> substitutes;

Address page_of(Address address) { return address & ~(kPage - 1); }

Block* find_block(Address address, GroupId group) {
  const BlockId block = tables->by_address.find(address, group);
  return block == 0 ? nullptr : &tables->blocks[block];
}

bool has_room() {
  if (cache_used() >= kFullCache) {
    lose_track("the code cache is full, as the program has run or generated too much code");
  }
  return !has_lost_track();
}

// ---- Translating

BlockId new_block(Address address, std::size_t bytes, std::size_t instructions) {
  const BlockId id = tables->last_block + 1;
  tables->blocks[id] = {.address = address,
                        .code = emitter->here(),
                        .group = 0,
                        .next_in_page = 0,
                        .next_in_group = 0,
                        .saved_at = 0,
                        .bytes = static_cast<std::uint16_t>(bytes),
                        .instructions = static_cast<std::uint8_t>(instructions),
                        .tables = 0};
  tables->last_block.store(id, std::memory_order_release);
  return id;
}

void join_group(BlockId id, GroupId group_id) {
  Block& block = tables->blocks[id];
  Group& group = tables->groups[group_id];
  block.group = group_id;
  block.saved_at = tables->saved_size;
  shim::move_bytes(&tables->saved[block.saved_at], pointer_to<void>(block.address), block.bytes);
  tables->saved_size += block.bytes;
  BlockId& link = group.first == 0 ? group.first : tables->blocks[group.last].next_in_group;
  std::atomic_ref(link).store(id, std::memory_order_release);
  group.last = id;
}

/// Lets other threads find a block, whose code must be complete.
void publish(BlockId id) {
  Block& block = tables->blocks[id];
  block.next_in_page = tables->by_page.find(page_of(block.address), 0);
  tables->by_page.set(page_of(block.address), 0, id);
  tables->by_address.set(block.address, block.group, id);
}

Link link_to(Address target, GroupId group) {
  const Block* known = find_block(target, group);
  return {target, known != nullptr && known->group == group ? known->code : 0, group};
}

/// The instructions of one block. It ends with the first that may not go on to the next, before one
/// that cannot be translated, or with its page.
struct Listing {
  explicit Listing(Address start) : end(start) {
    while (count < kLongestBlock && page_of(end) == page_of(start) &&
           (count == 0 || last().flow == Flow::Next)) {
      const Instruction instruction = decode(pointer_to<const std::uint8_t>(end));
      if (instruction.length == 0 || instruction.unsupported != nullptr) {
        problem = instruction.length == 0 ? "the program has an instruction that is not known"
                                          : instruction.unsupported;
        break;
      }
      counted_at = instruction.overwrites_flags ? count : counted_at;
      instructions[count++] = instruction;
      end += instruction.length;
    }
  }

  const Instruction& last() const { return instructions[count - 1]; }

  std::array<Instruction, kLongestBlock> instructions;
  std::size_t count = 0;
  std::size_t counted_at = kLongestBlock;  ///< An instruction before which the flags are free.
  Address end;
  const char* problem = nullptr;
};

/// Too large for the program's stack.
constinit Listing* listing = nullptr;

/// Returns whether the code can go on to the next instruction.
bool emit_last(Address source, const Instruction& last, GroupId group, BlockId id,
               BlockCount tally) {
  const Address next = source + last.length;
  const auto taken = [&] { return link_to(next + last.immediate, group); };
  switch (last.flow) {
    case Flow::Next:
    case Flow::Trap:
      emitter->copy(source, last);
      return true;
    case Flow::Branch:
      emitter->branch(last, taken());
      return true;
    case Flow::RareBranch:
      emitter->rare_branch(source, last, taken());
      return true;
    case Flow::Repeat:
      emitter->repeat(source, last, new_block(source, last.length, 1));
      return true;
    case Flow::SystemCall:
      emitter->kernel_entry(source, last);
      return true;
    case Flow::Jump:
      emitter->jump(taken());
      return false;
    case Flow::Call:
      emitter->direct_call(next, taken(), id, tally);
      return false;
    default:
      emitter->indirect_branch(source, last, group, id, tally);
      return false;
  }
}

/// Translates `listing`. Returns whether the code goes on at its end.
bool emit_block(Address address, GroupId group, BlockId id) {
  const Flow flow = listing->last().flow;
  const bool last_has_spare_register = flow == Flow::Call || flow == Flow::IndirectCall ||
                                       flow == Flow::IndirectJump || flow == Flow::Return;
  BlockCount tally{id, static_cast<std::uint32_t>(listing->count)};
  emitter->begin(address);
  if (listing->counted_at == kLongestBlock && !last_has_spare_register) {
    emitter->count(std::exchange(tally, {}));
  }
  for (std::size_t index = 0;; ++index) {
    const Instruction& instruction = listing->instructions[index];
    if (index == listing->counted_at) {
      emitter->count_before_flags_are_overwritten(std::exchange(tally, {}));
    }
    if (index + 1 == listing->count) {
      return emit_last(address, instruction, group, id, tally);
    }
    emitter->copy(address, instruction);
    address += instruction.length;
  }
}

/// Translates the block at `address`, and the blocks that its branches fall through to, which then
/// need no jump. Null, with the track lost, if it cannot.
Block* translate(Address address, GroupId group) {
  constexpr int kLongestRun = 8;
  if (new (listing) Listing(address); listing->count == 0) {
    lose_track(listing->problem);
    return nullptr;
  }
  const BlockId first = tables->last_block + 1;
  std::array<BlockId, kLongestRun> run{};
  for (BlockId& id : run) {
    const Address next = listing->end;
    // What follows may be data, so it is read only where it is sure to be mapped.
    const bool may_go_on =
        group == 0 && listing->last().flow == Flow::Branch && &id != &run.back() &&
        page_of(next + (kLongestBlock * kLongestInstruction)) == page_of(address);
    id = new_block(address, next - address, listing->count);
    if (group != 0) {
      join_group(id, group);
      emitter->begin(address);
      tables->blocks[id].code = emitter->divertible_start();
    }
    if (!emit_block(address, group, id)) {
      break;
    }
    const Link link = link_to(next, group);
    if (!may_go_on || link.code != 0 || (new (listing) Listing(next))->count == 0) {
      emitter->jump(link);
      break;
    }
    address = next;
  }
  std::ranges::for_each(run.begin(), std::ranges::find(run, 0), publish);
  return &tables->blocks[first];
}

Block* call_natively(Address function, Address replacement, CodeKind kind) {
  const BlockId id = new_block(function, 0, 1);
  emitter->begin(function);
  if (kind == CodeKind::Clock) {
    emitter->note_clock_read();
  }
  emitter->native_call(replacement, kind == CodeKind::Shim ? id : 0);
  publish(id);
  return &tables->blocks[id];
}

/// For all but changeable code. Null if the program has to run `address` itself.
Block* make_block(Address address, CodeKind kind) {
  if (const auto found = std::ranges::find(substitutes, address, &Substitute::function);
      found != substitutes.end()) {
    return call_natively(address, found->replacement, code_kind_at(found->replacement));
  }
  return runs_natively(kind) ? call_natively(address, address, kind) : translate(address, 0);
}

// ---- Changeable code

bool is_unchanged(GroupId id) {
  const Group& group = tables->groups[id];
  for (BlockId next = group.first; next != 0;) {
    const Block& block = tables->blocks[next];
    if (group.is_retired || !shim::are_equal(&tables->saved[block.saved_at],
                                             pointer_to<void>(block.address), block.bytes)) {
      return false;
    }
    next = std::atomic_ref(block.next_in_group).load(std::memory_order_acquire);
  }
  return true;
}

Block* start_group(Address entry, CodeKind kind) {
  tables->groups[++tables->last_group].kind = kind;
  Block* block = translate(entry, tables->last_group);
  if (block != nullptr) {
    tables->by_address.set(entry, 0, static_cast<BlockId>(block - tables->blocks.data()));
  }
  return block;
}

// ---- Finding

Address code_of(const Block* block, Address otherwise) {
  return block == nullptr ? otherwise : block->code;
}

/// Whether the code at `target` can be translated or called. Otherwise the thread goes there
/// itself.
bool can_follow(Address target, CodeKind kind) {
  if (kind == CodeKind::None) {
    this_thread().bad_target = target;
  } else if (kind == CodeKind::Unreadable) {
    lose_track("the program has code that is mapped for execution alone, and cannot be read");
  }
  return kind != CodeKind::None && has_room();
}

Address code_for_indirect_branch(Address target, Table table) {
  const auto table_bit = static_cast<std::uint8_t>(1U << std::to_underlying(table));
  if (has_lost_track()) {
    return target;
  }
  if (const Block* known = find_block(target, 0);
      known != nullptr &&
      (known->group != 0 ? is_unchanged(known->group) : (known->tables & table_bit) != 0)) {
    return known->code;
  }

  const std::scoped_lock lock(engine_mutex);
  const CodeKind kind = code_kind_at(target);
  if (table == Table::Returns && runs_natively(kind)) {
    // The thread was inside a call from there when it came under the engine.
    if (kind == CodeKind::Driver) {
      detach(this_thread());
    } else {
      lose_track("the program has returned into the allocator, or into the vDSO");
    }
    return target;
  }
  if (!can_follow(target, kind)) {
    return target;
  }
  if (is_changeable(kind)) {
    return code_of(start_group(target, kind), target);
  }
  const Address entry = emitter->table_entry(table, target);
  Block* block = find_block(target, 0);
  if (block != nullptr) {
    emitter->jump({target, block->code, 0});
  } else if (block = make_block(target, kind); block == nullptr) {
    return target;
  }
  emitter->publish(table, target, entry);
  block->tables |= table_bit;
  return block->code;
}

void retire_page(Address page, Address begin, Address end) {
  BlockId kept = 0;
  for (BlockId id = tables->by_page.find(page, 0); id != 0;) {
    Block& block = tables->blocks[id];
    const BlockId next = block.next_in_page;
    if (block.address >= end || block.address + std::max<Address>(block.bytes, 1) <= begin) {
      block.next_in_page = std::exchange(kept, id);
    } else if (has_room()) {
      tables->groups[block.group].is_retired = true;
      tables->by_address.set(block.address, 0, 0);
      emitter->divert(block.code, block.address);
    }
    id = next;
  }
  if (tables->by_page.find(page, 0) != 0) {
    tables->by_page.set(page, 0, kept);
  }
}

}  // namespace

bool create_cache(bool attribute, std::span<const Substitute> wanted) {
  substitutes = wanted;
  tables = reserve<Tables>();
  listing = reserve<Listing>();
  emitter = tables == nullptr || listing == nullptr ? nullptr : Emitter::create(attribute);
  return cache_exists();
}

bool cache_exists() { return emitter != nullptr; }

Address code_to_jump_to(Address target) { return code_for_indirect_branch(target, Table::Jumps); }

Address code_to_return_to(Address target) {
  return code_for_indirect_branch(target, Table::Returns);
}

Address link_branch(const Exit& exit) {
  if (exit.code != 0) {
    const std::scoped_lock lock(engine_mutex);
    const CodeKind kind = code_kind_at(exit.target);
    if (!can_follow(exit.target, kind)) {
      return exit.target;
    }
    const GroupId group = exit.group;
    // A branch into a group or out of one is never linked.
    if (group == 0 ? !is_changeable(kind) : kind == tables->groups[group].kind) {
      const Block* block = find_block(exit.target, group);
      if (block == nullptr) {
        block = group != 0 ? translate(exit.target, group) : make_block(exit.target, kind);
      }
      if (block != nullptr) {
        Emitter::patch(exit.code, block->code);
      }
      return code_of(block, exit.target);
    }
  }
  if (exit.group != 0) {
    leave_group(exit.group);
  }
  return code_to_jump_to(exit.target);
}

void leave_group(GroupId group) {
  if (!is_unchanged(group) && !tables->groups[group].is_retired) {
    lose_track("generated code was overwritten while it ran");
  }
}

void retire_code(Address begin, Address end) {
  const std::scoped_lock lock(engine_mutex);
  for (const Region& region : known_regions()) {
    if (region.begin < end && begin < region.end) {
      note_changed_mappings();
      // A block's last instruction may reach into the next page.
      for (Address page = page_of(std::max(begin, region.begin)) - kPage;
           page < std::min(end, region.end); page += kPage) {
        retire_page(page, begin, end);
      }
    }
  }
}

Address resume_code() { return emitter->resume_code(); }
bool is_in_cache(Address code) { return emitter->holds(code); }
Address source_of(Address code) { return emitter->source_of(code); }
int register_borrowed_at(Address code) { return emitter->register_borrowed_at(code); }

std::span<const Block> all_blocks() { return {tables->blocks.data(), tables->last_block + 1}; }

std::size_t cache_used() {
  // One more thousandth leaves room for the next translation.
  return std::max({emitter->used(), 1 + (kFullCache * tables->last_block / kMaxBlocks),
                   1 + (kFullCache * tables->saved_size / tables->saved.size())});
}

}  // namespace driftgate::engine
