#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "worker/engine/call_log.h"
#include "worker/engine/dispatcher.h"

namespace driftgate::engine {

/// A hash table from an address and a group to a block. All zeros is an empty one. One thread at a
/// time may change it, while any read it.
class AddressMap {
 public:
  /// A block has at most two keys.
  static constexpr std::uint32_t kCapacity = 2 * kMaxBlocks;

  /// 0 if there is none.
  BlockId find(Address address, GroupId group) const {
    const std::uint32_t node = node_for(address, group);
    return node == 0 ? 0 : nodes_[node].block.load(std::memory_order_acquire);
  }

  void set(Address address, GroupId group, BlockId block) {
    if (const std::uint32_t node = node_for(address, group); node != 0) {
      nodes_[node].block.store(block, std::memory_order_release);
      return;
    }
    std::atomic<std::uint32_t>& first = buckets_[bucket_of(address, group)];
    Node& node = nodes_[++count_];
    node.address = address;
    node.group = group;
    node.next = first.load(std::memory_order_relaxed);
    node.block.store(block, std::memory_order_relaxed);
    first.store(count_, std::memory_order_release);
  }

 private:
  static constexpr unsigned kBucketBits = 17;

  struct Node {
    Address address;
    GroupId group;
    std::uint32_t next;
    std::atomic<BlockId> block;
  };

  static std::size_t bucket_of(Address address, GroupId group) {
    constexpr std::uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
    return ((address + (Address{group} << 32U)) * kGoldenRatio) >> (64 - kBucketBits);
  }

  std::uint32_t node_for(Address address, GroupId group) const {
    std::uint32_t node = buckets_[bucket_of(address, group)].load(std::memory_order_acquire);
    while (node != 0 && (nodes_[node].address != address || nodes_[node].group != group)) {
      node = nodes_[node].next;
    }
    return node;
  }

  std::uint32_t count_;
  std::array<std::atomic<std::uint32_t>, 1U << kBucketBits> buckets_;
  std::array<Node, kCapacity + 1> nodes_;
};

}  // namespace driftgate::engine
