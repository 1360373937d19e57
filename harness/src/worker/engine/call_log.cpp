#include "worker/engine/call_log.h"

#include "worker/engine/ledger.h"

namespace driftgate::engine {

void CallGraph::reset() {
  for (; frame_count_ != 0; --frame_count_) {
    --edges_[frames_[frame_count_ - 1].edge].depth;
  }
  replaying_ = false;
}

void CallGraph::replay(CallLog& log) {
  const auto count = static_cast<std::size_t>(log.cursor + CallLog::kBytes) / sizeof(CallEvent);
  // A signal handler that interrupts a replay gets an empty log, and its own calls are dropped.
  if (!replaying_) {
    replaying_ = true;
    std::atomic_signal_fence(std::memory_order_seq_cst);
    const std::uint32_t window = ledger->window;
    for (CallEvent& event : std::span(log.events).first(count)) {
      apply(event, window);
      event = {};  // A signal in the middle of an append can bring an old cursor back.
    }
    std::atomic_signal_fence(std::memory_order_seq_cst);
    replaying_ = false;
  }
  log.cursor = -CallLog::kBytes;
}

[[gnu::always_inline]] inline void CallGraph::apply(const CallEvent& event, std::uint32_t window) {
  // Calls are ended by the stack pointer, which also covers exceptions and longjmp.
  for (; frame_count_ != 0 && frames_[frame_count_ - 1].stack <= event.stack; --frame_count_) {
    const Frame& frame = frames_[frame_count_ - 1];
    Edge& edge = edges_[frame.edge];
    --edge.depth;
    if (frame.window == window && window % 2 == 1 && event.instructions >= frame.instructions) {
      ++edge.times;
      edge.instructions +=
          edge.depth == 0 ? static_cast<std::int64_t>(event.instructions - frame.instructions) : 0;
    }
  }
  if (event.caller != 0 && window % 2 == 1 && frame_count_ < frames_.size()) {
    const std::uint32_t edge = edge_for(event.caller, event.target);
    ++edges_[edge].depth;
    frames_[frame_count_++] = {event.stack, event.instructions, edge, window};
  }
}

[[gnu::always_inline]] inline std::uint32_t CallGraph::edge_for(BlockId caller, Address callee) {
  std::uint32_t edge = first_edge_[caller];
  while (edge != 0 && edges_[edge].callee != callee) {
    edge = edges_[edge].next;
  }
  if (edge == 0 && edge_count_ + 1 < edges_.size()) {
    edge = ++edge_count_;
    edges_[edge] = {callee, 0, 0, caller, first_edge_[caller], 0};
    first_edge_[caller] = edge;
  }
  return edge;
}

}  // namespace driftgate::engine
