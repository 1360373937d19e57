// Preloaded before the shim, this stands in for the engine in any worker. It counts the call whose
// number is in CALL twice, in two children: under the real engine, and by stepping. The worker
// reports that call's count, or else the differences as the reason why the counter lost track.
// A call of over MOST_STEPS instructions is not stepped, and counts as 0.

#include "oracle/comparison.h"
#include "oracle/stepper.h"
#include "support/knob.h"

namespace driftgate::test {
namespace {

constinit std::size_t calls = 0;
constinit engine::Totals totals;
constinit std::string found;

// In a child.
constinit Method method{};
constinit Trace* trace = nullptr;

bool counts_in_child(const Method& wanted, Mapped<Trace>& into) {
  method = wanted;
  trace = in_child_for(method, *into) ? into.release() : nullptr;
  return trace != nullptr;
}

/// Returns in each child, and then in the parent.
void compare_this_call() {
  Mapped<Trace> translated = map<Trace>(MAP_SHARED);
  Mapped<Trace> stepped = map<Trace>(MAP_SHARED);
  if (counts_in_child(translation(true), translated) ||
      std::cmp_greater(translated->total, knob("MOST_STEPS", SIZE_MAX)) ||
      counts_in_child(stepping(), stepped)) {
    return;
  }
  found = differences(*stepped, *translated);
  totals.lost = found.empty() ? nullptr : found.c_str();
  totals.instructions = stepped->total;
}

void open(engine::Scope scope) {
  if (scope == engine::Scope::Everything && ++calls == knob("CALL", 3)) {
    compare_this_call();
  }
  if (trace != nullptr) {
    method.open(scope);
  }
}

void close(std::int64_t /*weight*/) {
  if (trace != nullptr) {
    end_child(method, *trace);
  }
}

}  // namespace

extern "C" const engine::Interface driftgate_engine_interface{
    .follow_children = [] { return true; },
    .start = [](bool /*attribute*/) { return true; },
    .settle = [] {},
    .open = open,
    .close = close,
    .clear = [] {},
    .totals = []() -> const engine::Totals& { return totals; },
    .for_each_block = nullptr,
    .for_each_call = nullptr,
    .run_natively = [](void (*work)(void*), void* context) { work(context); }};

}  // namespace driftgate::test
