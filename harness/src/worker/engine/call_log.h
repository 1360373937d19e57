#pragma once

// Attributes instructions to calls. Translated code only appends each call and return to its
// thread's log; the log is replayed in batches, against a stack of the calls that are under way.

#include <array>
#include <cstdint>
#include <span>

#include "worker/engine/engine.h"

namespace driftgate::engine {

/// Blocks are numbered from 1.
using BlockId = std::uint32_t;
inline constexpr BlockId kMaxBlocks = 1U << 20U;

/// A call, just before it pushes its return address, or a return, just after it has popped it.
struct CallEvent {
  Address stack;  ///< The same for a call and for its return.
  Address target;
  std::uint64_t instructions;  ///< The thread's count so far.
  BlockId caller;              ///< 0 for a return.
};

struct CallLog {
  static constexpr std::int64_t kBytes = 1024 * sizeof(CallEvent);

  /// Where the next event goes, in bytes from the end of `events`. At 0 the log is full.
  std::int64_t cursor;
  std::array<CallEvent, kBytes / sizeof(CallEvent)> events;
};

/// One thread's calls, as far as its log has been replayed. All zeros is an empty graph.
class CallGraph {
 public:
  struct Edge {
    Address callee;
    std::int64_t times;
    std::int64_t instructions;
    BlockId caller;
    std::uint32_t next;   ///< The caller's next edge, or 0.
    std::uint32_t depth;  ///< How many such calls are under way.
  };

  /// Forgets the calls that are under way, for a new thread.
  void reset();

  /// Empties the log into the edges. Only the log's own thread may call this.
  void replay(CallLog& log);

  std::span<Edge> edges() { return std::span(edges_).subspan(1, edge_count_); }

 private:
  struct Frame {
    Address stack;
    std::uint64_t instructions;
    std::uint32_t edge;
    std::uint32_t window;
  };

  void apply(const CallEvent& event, std::uint32_t window);
  /// 0 if there is no room for another.
  std::uint32_t edge_for(BlockId caller, Address callee);

  bool replaying_;
  std::uint32_t frame_count_;
  std::uint32_t edge_count_;
  std::array<Frame, 1U << 14U> frames_;
  std::array<std::uint32_t, kMaxBlocks> first_edge_;
  std::array<Edge, 1U << 18U> edges_;
};

}  // namespace driftgate::engine
